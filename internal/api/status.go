package api

import (
	"net/http"

	"berth/internal/problem"
)

func statusOf(reason problem.Reason) int {
	switch reason {
	case problem.BadRequest:
		return http.StatusBadRequest
	case problem.Unauthorized:
		return http.StatusUnauthorized
	case problem.Forbidden:
		return http.StatusForbidden
	case problem.ClusterNotFound, problem.KindNotFound, problem.NotFound, problem.RuleNotFound:
		return http.StatusNotFound
	case problem.Conflict, problem.Ambiguous, problem.NeedsConfirmation:
		return http.StatusConflict
	case problem.TooLarge:
		return http.StatusRequestEntityTooLarge
	case problem.TooManyRequests:
		return http.StatusTooManyRequests
	case problem.Invalid, problem.Immutable, problem.Unsupported, problem.NotStored:
		return http.StatusUnprocessableEntity
	case problem.ClusterUnavailable, problem.KindNotReady, problem.StoreUnavailable, problem.TimedOut:
		return http.StatusServiceUnavailable
	case problem.Internal:
	}
	return http.StatusInternalServerError
}
