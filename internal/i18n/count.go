package i18n

import (
	"fmt"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A count has its digits in threes, as the UI writes them in both languages.
type count int

var grouping = message.NewPrinter(language.English)

func (c count) Format(to fmt.State, verb rune) {
	_, _ = grouping.Fprintf(to, fmt.FormatString(to, verb), int(c)) // it writes to memory
}
