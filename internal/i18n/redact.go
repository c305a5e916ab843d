package i18n

import "fmt"

// A Public is an argument that Redact leaves alone: whoever gets the sentence may know it.
type Public string

// Public marks a whole text so.
func (t Text) Public() Text {
	if t.IsZero() {
		return t
	}
	return Text{format: "%s", args: []any{publicText(t)}}
}

type publicText Text

// Or gives the text another wording, which Redact takes where it would have to hide an argument.
func (t Text) Or(redacted Text) Text { return Text{format: "%s", args: []any{either{t, redacted}}} }

type either struct{ full, redacted Text }

// Redact keeps the numbers, what is Public, and the arguments that the reader knows. It hides any other.
func (t Text) Redact(knows func(string) bool) Text {
	redacted, _ := t.redact(knows)
	return redacted
}

// redact reports whether the text has no gap.
func (t Text) redact(knows func(string) bool) (_ Text, whole bool) {
	args, whole := make([]any, len(t.args)), true
	for i, arg := range t.args {
		var kept bool
		args[i], kept = redactArgument(arg, knows)
		whole = whole && kept
	}
	return Text{format: t.format, args: args}, whole
}

func redactArgument(arg any, knows func(string) bool) (_ any, whole bool) {
	switch arg := arg.(type) {
	case int, int32, int64, Name, Public, publicText:
		return arg, true
	case Text:
		return arg.redact(knows)
	case capitalized:
		clause, whole := Text(arg).redact(knows)
		return capitalized(clause), whole
	case either:
		if full, whole := arg.full.redact(knows); whole {
			return full, true
		}
		return arg.redacted.redact(knows)
	}
	if knows(fmt.Sprint(arg)) {
		return arg, true
	}
	return T("(hidden)"), false
}
