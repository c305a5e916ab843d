package patch

import (
	"berth/internal/kinds"
	"berth/internal/problem"
)

// Readable refuses an object whose rows might not be all that its pods get.
func Readable(object *kinds.Object) error {
	if why := object.Unreadable(); !why.IsZero() {
		return &problem.Error{Reason: problem.Unsupported, Msg: why}
	}
	return nil
}

// checkOperator refuses a plan that the kind's operator would turn into other rules, and passes on what else it does.
func (p *Plan) checkOperator() error {
	switch why, fatal := p.After.Unmet(); {
	case fatal:
		return &problem.Error{Reason: problem.Unsupported, Msg: why}
	case !why.IsZero():
		p.warn(problem.Warning{Code: problem.OperatorNote, Msg: why})
	}
	if path := p.After.Hidden(p.Before); path != nil {
		return changedSince(path.String())
	}
	for _, change := range p.Changes {
		if note := p.Before.Note(change.Template); !note.IsZero() {
			p.warn(problem.Warning{Code: problem.OperatorNote, Msg: note})
		}
	}
	return nil
}
