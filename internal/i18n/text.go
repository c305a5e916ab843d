// Package i18n holds sentences meant for people, so that they can be worded in the reader's language
// at the edge. The English format string is the key of a translation, and of a client's own wording.
package i18n

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/duke-git/lancet/v2/strutil"
)

// A Text is a sentence that has not been worded yet. In JSON it is a string.
type Text struct {
	format string
	args   []any
}

// T makes a Text. The format must be a string literal, so that the catalogue's test finds it.
// An argument may be another Text. An int is a count, and reads 1,667; a value that people type is an int32 or int64.
func T(format string, args ...any) Text { return Text{format: format, args: args} }

// FromData makes a Text of a sentence kept in a data file, where only %s is a verb.
func FromData(sentence string, args ...any) Text {
	format := strings.NewReplacer("%s", "%s", "%", "%%").Replace(sentence)
	return Text{format: format, args: args}
}

// Raw wraps words that are not Berth's own, such as a cluster's error. They are never translated.
func Raw(words string) Text { return Text{format: "%s", args: []any{words}} }

// Sentence gives a clause a capital and a full stop.
func Sentence(clause Text) Text { return T("%s.", capitalized(clause)) }

// Capitalize gives a clause a capital.
func Capitalize(clause Text) Text { return T("%s", capitalized(clause)) }

type capitalized Text

// In words the text in a language, or in English where it has no translation. Long arguments are truncated.
func (t Text) In(lang Language) string {
	format := translate(reword(t.format, lang.client()), lang)
	if !strings.Contains(format, "%") {
		return format // a client's wording may need none of the arguments
	}
	args := make([]any, len(t.args))
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case Text:
			args[i] = arg.In(lang)
		case capitalized:
			args[i] = strutil.UpperFirst(Text(arg).In(lang))
		case publicText:
			args[i] = Text(arg).In(lang)
		case either:
			args[i] = arg.full.In(lang)
		case Wordings:
			args[i] = arg.in(lang)
		case Name:
			args[i] = arg.in(lang)
		case int:
			args[i] = count(arg)
		default:
			args[i] = truncated{arg}
		}
	}
	return fmt.Sprintf(format, args...)
}

func (t Text) String() string { return t.In(English) }

// IsZero reports whether there is nothing to say.
func (t Text) IsZero() bool { return t.format == "" }

// Equal reports whether two texts read the same.
func (t Text) Equal(other Text) bool { return t.String() == other.String() }

// MarshalJSON writes the English wording.
func (t Text) MarshalJSON() ([]byte, error) { return json.Marshal(t.String()) }

// UnmarshalJSON reads a sentence that is already worded.
func (t *Text) UnmarshalJSON(data []byte) error {
	var words string
	if err := json.Unmarshal(data, &words); err != nil {
		return fmt.Errorf("read a sentence: %w", err)
	}
	*t = Raw(words)
	return nil
}
