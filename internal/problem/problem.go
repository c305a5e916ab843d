// Package problem is the vocabulary of refusals and warnings that every layer shares.
// A Reason says what kind of refusal it is; only the API layer turns it into an HTTP status.
package problem

import (
	"errors"
	"slices"

	"berth/internal/i18n"
)

// A Reason is the machine-readable kind of a refusal.
type Reason string // @name Reason

// The reasons that a client can meet.
const (
	BadRequest         Reason = "BadRequest"
	Unauthorized       Reason = "Unauthorized"
	Forbidden          Reason = "Forbidden"
	ClusterNotFound    Reason = "ClusterNotFound"
	KindNotFound       Reason = "KindNotFound"
	NotFound           Reason = "NotFound"
	RuleNotFound       Reason = "RuleNotFound"
	Conflict           Reason = "Conflict"
	Ambiguous          Reason = "Ambiguous"
	NeedsConfirmation  Reason = "NeedsConfirmation"
	TooLarge           Reason = "TooLarge"
	TooManyRequests    Reason = "TooManyRequests"
	Invalid            Reason = "Invalid"
	Immutable          Reason = "Immutable"
	Unsupported        Reason = "Unsupported"
	NotStored          Reason = "NotStored"
	ClusterUnavailable Reason = "ClusterUnavailable"
	KindNotReady       Reason = "KindNotReady"
	StoreUnavailable   Reason = "StoreUnavailable"
	TimedOut           Reason = "TimedOut"
	Internal           Reason = "Internal"
)

// A Field names one input and says what is wrong with it.
type Field struct {
	Field string    `json:"field" validate:"required"`
	Msg   i18n.Text `json:"msg" validate:"required"`
	// Which of a request's edits holds the field, counted from 0.
	Edit *int `json:"edit,omitzero" extensions:"x-nullable"`
} // @name FieldError

// An Error is a refusal that says what is wrong and what to do.
type Error struct {
	Reason Reason
	Msg    i18n.Text
	Fields []Field
	// Data is the impact that a NeedsConfirmation asks about, or the plan or progress of a rename that cannot go on.
	Data any
	// Loading says that the cluster answers and is still being loaded, so that asking again will help.
	Loading bool
	cause   error
}

// New makes a refusal. The format must be a string literal: see i18n.T.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Msg: i18n.T(format, args...)}
}

// InField makes a refusal that blames one input. The format must be a string literal.
func InField(reason Reason, field, format string, args ...any) *Error {
	return InFields(reason, []Field{{Field: field, Msg: i18n.T(format, args...)}})
}

// MaxFields is how many inputs one refusal names.
const MaxFields = 20

// InFields makes a refusal that blames one or more inputs, and names them all in its message.
func InFields(reason Reason, fields []Field) *Error {
	fields = slices.Clone(fields[:min(len(fields), MaxFields)])
	faults := make([]i18n.Text, len(fields))
	for i := range fields {
		fields[i].Field = i18n.Truncate(fields[i].Field, i18n.MaxName) // the name of an unknown one is the caller's
		faults[i] = i18n.T("%s: %s", i18n.Name(fields[i].Field), fields[i].Msg)
	}
	return &Error{Reason: reason, Msg: i18n.Join(faults), Fields: fields}
}

// Because keeps the cause reachable for errors.Is and errors.As. It is not shown to the caller.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

func (e *Error) Error() string { return e.Msg.String() }

func (e *Error) Unwrap() error { return e.cause }

// From returns the refusal inside a non-nil err, or an Internal one if it holds none.
func From(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	return &Error{Reason: Internal, Msg: i18n.Raw(err.Error()), cause: err}
}

// Is reports whether err is a refusal for that reason.
func Is(err error, reason Reason) bool { return err != nil && From(err).Reason == reason }
