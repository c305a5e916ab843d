package i18n

import (
	"fmt"
	"io"
	"strings"
)

const (
	// MaxName has room for the longest name or label key that Kubernetes allows.
	MaxName = 320
	// maxWords has room for a webhook's refusal, or a list of names.
	maxWords = 2048
)

// Truncate cuts the middle out of a text of more than limit bytes. The end stays, as it often gives the cause.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2], "") + "…" + strings.ToValidUTF8(text[len(text)-limit/2:], "")
}

// A truncated is an argument of a sentence. It may be what a user sent, and so of any length.
type truncated struct{ value any }

func (t truncated) Format(to fmt.State, verb rune) {
	limit := maxWords
	if verb == 'q' {
		limit = MaxName
	}
	_, _ = io.WriteString(to, Truncate(fmt.Sprintf(fmt.FormatString(to, verb), t.value), limit)) // it writes to memory
}
