package problem

import "berth/internal/i18n"

// A Warning is something to know about a change that does not stop it.
type Warning struct {
	Code Code      `json:"code" validate:"required" swaggertype:"string" example:"NoNodeFits"`
	Msg  i18n.Text `json:"msg" validate:"required"`
} // @name Warning

// Warn makes a Warning. The format must be a string literal: see i18n.T.
func Warn(code Code, format string, args ...any) Warning {
	return Warning{Code: code, Msg: i18n.T(format, args...)}
}
