package editor

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"berth/internal/problem"
)

// maxReason leaves the history room for its edits.
const maxReason = 500

// ReadReason gives the reason for a write, which a request may hold in its query or in its body.
func ReadReason(inQuery, inBody string) (string, error) {
	inQuery, inBody = strings.TrimSpace(inQuery), strings.TrimSpace(inBody)
	reason := cmp.Or(inQuery, inBody)
	switch {
	case inBody != "" && inBody != reason:
		return "", problem.InField(problem.BadRequest, "reason", "is given twice, with different values")
	case utf8.RuneCountInString(reason) > maxReason:
		return "", problem.InField(problem.TooLarge, "reason", "may hold %d characters at most", maxReason)
	}
	return strings.ToValidUTF8(reason, "\uFFFD"), nil
}
