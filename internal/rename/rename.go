package rename

import (
	"time"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/problem"
)

// A Request asks for a rename, or for an unfinished one to go on.
type Request struct {
	// The new name.
	To string `json:"to" validate:"required" example:"eu-west"`
	// Stop before the point of no return. The same request without pause goes on from there.
	Pause bool `json:"pause,omitzero"`
	// Says that no GitOps tool will put the old name back: it is suspended until Git has the new one.
	GitOpsSuspended bool `json:"gitOpsSuspended,omitzero"`
} // @name RenameRequest

// A State is how far a rename, or one step of it, has come.
type State string // @name RenameState

// The states. A step is never RolledBack.
const (
	Planned    State = "planned"
	Running    State = "running"
	Stopped    State = "stopped"
	Done       State = "done"
	RolledBack State = "rolledBack"
)

// A Rename is the plan, the progress or the outcome of renaming a member.
type Rename struct {
	From  string `json:"from" validate:"required"`
	To    string `json:"to" validate:"required"`
	State State  `json:"state" validate:"required"`
	// Why it stopped.
	Msg i18n.Text `json:"msg" validate:"required"`
	// Whether the steps are those of a rollback.
	RollingBack bool `json:"rollingBack" validate:"required"`
	// Whether a rollback can be started or resumed, once nothing is running.
	CanRollBack bool   `json:"canRollBack" validate:"required"`
	Steps       []Step `json:"steps" validate:"required"`
	// Every object that names the member. Only a plan has them.
	Mentions []Mention `json:"mentions" validate:"required"`
	// Every reason not to start.
	Blockers []problem.Warning `json:"blockers" validate:"required"`
	Warnings []problem.Warning `json:"warnings" validate:"required"`
	// Who started an unfinished rename, and when.
	User    string    `json:"user,omitzero"`
	Started time.Time `json:"started,omitzero"`
} // @name Rename

// A Step is one stage of a rename or of its rollback.
type Step struct {
	Name  string    `json:"name" validate:"required" example:"fence"`
	Title i18n.Text `json:"title" validate:"required"`
	State State     `json:"state" validate:"required"`
	// Whether the rename can still be rolled back after this step.
	Reversible bool `json:"reversible" validate:"required"`
} // @name RenameStep

// A Mention is an object in the control plane that names the member.
type Mention struct {
	karmada.Object
	// Where in the object.
	Fields []string `json:"fields" validate:"required"`
} // @name Mention
