package editor

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/managers"
	"berth/internal/patch"
	"berth/internal/problem"
)

// Scheduling is everything about how one object is scheduled.
type Scheduling struct {
	// The kind, spelt as the cluster spells it.
	Kind            string       `json:"kind" validate:"required"`
	Basis           string       `json:"basis" validate:"required"`
	ResourceVersion string       `json:"resourceVersion" validate:"required"`
	Sections        patch.Tables `json:"sections" validate:"required"`
	// The names of its pod templates.
	Templates       []string          `json:"templates" validate:"required"`
	TemplateDetails []TemplateDetails `json:"templateDetails" validate:"required"`
	// Whether the caller can change each section.
	Editable map[string]bool `json:"editable" validate:"required"`
	// Why not, for each section that cannot be changed.
	WhyNot map[string]WriteRefusal `json:"whyNot" validate:"required"`
	// The rollout keys that the kind has, also those that the present type switches off.
	RolloutKeys []RolloutKey      `json:"rolloutKeys" validate:"required"`
	Progress    kinds.Progress    `json:"progress" validate:"required"`
	ManagedBy   *managers.Manager `json:"managedBy,omitzero"`
	// The release of Berth that last edited the object.
	EditedWith string `json:"editedWith,omitzero"`
} // @name Scheduling

// TemplateDetails describes one pod template.
type TemplateDetails struct {
	Name     string            `json:"name" validate:"required"`
	Path     string            `json:"path" validate:"required" example:"spec.template.spec"`
	Replicas int               `json:"replicas" validate:"required"`
	Labels   map[string]string `json:"labels" validate:"required"`
} // @name TemplateDetails

// A WriteRefusal is the refusal that a write would get.
type WriteRefusal struct {
	Reason problem.Reason `json:"reason" validate:"required"`
	Msg    i18n.Text      `json:"msg" validate:"required"`
} // @name Hindrance

// A RolloutKey says what one rollout setting takes.
type RolloutKey struct {
	Key string `json:"key" validate:"required"`
	// The words that it takes, if it is not an amount.
	Choices []string `json:"choices,omitzero"`
	// It may be a percentage.
	Percent bool `json:"percent" validate:"required"`
	// The key that is 0 while this one is above 0.
	Excludes string `json:"excludes,omitzero"`
} // @name RolloutKey

// MayWrite reports whether the cluster and this server would let the caller change the object.
func (v *View) MayWrite(ctx context.Context) (bool, error) {
	if v.editor.ReadOnly {
		return false, nil
	}
	return v.subject.cluster.Can(ctx, v.subject.caller, v.subject.ref.Access("patch"))
}

// Scheduling describes the object. With no template named, it holds the rows of all of them.
func (v *View) Scheduling(template string, mayWrite bool) (*Scheduling, error) {
	object := v.Object()
	if err := patch.Readable(object); err != nil {
		return nil, err
	}
	scheduling := &Scheduling{
		Kind:            object.Kind.Kind,
		Basis:           patch.Basis(object),
		ResourceVersion: object.ResourceVersion(),
		Sections:        patch.Tables{},
		Templates:       object.TemplateNames(),
		Editable:        map[string]bool{},
		WhyNot:          map[string]WriteRefusal{},
		RolloutKeys:     rolloutKeys(object.Rollout()),
		Progress:        object.Progress(),
		ManagedBy:       managers.Of(&unstructured.Unstructured{Object: object.Content}),
		EditedWith:      object.Annotation(patch.VersionAnnotation),
	}
	for _, t := range object.Templates {
		scheduling.TemplateDetails = append(scheduling.TemplateDetails, TemplateDetails{t.Name, t.Path.String(), t.Replicas(), t.Labels()})
	}
	for _, section := range patch.SectionsOf(object) {
		// One section that is stored malformed must not hide the others.
		rows, err := section.List(object, cmp.Or(template, patch.AllTemplates))
		if problem.Is(err, problem.NotFound) {
			return nil, err
		}
		err = cmp.Or(err, section.Editable(object), v.refusal(mayWrite))
		scheduling.Sections[section.Name], scheduling.Editable[section.Name] = rows, err == nil
		if err != nil {
			refusal := problem.From(err)
			scheduling.WhyNot[section.Name] = WriteRefusal{refusal.Reason, refusal.Msg}
		}
	}
	return scheduling, nil
}

func (v *View) refusal(mayWrite bool) error {
	if mayWrite {
		return nil
	}
	if err := v.editor.RefuseIfReadOnly(); err != nil {
		return err
	}
	return MayNotPatch(v.subject.ref.Kind)
}

// MayNotPatch is the refusal for a caller who may only read an object.
func MayNotPatch(kind string) error {
	return problem.New(problem.Forbidden, "you may read this %s but not patch it; ask for that right, or export the change", kind)
}

func rolloutKeys(rollout *kinds.Rollout) []RolloutKey {
	if rollout == nil {
		return nil
	}
	var keys []RolloutKey
	for _, key := range rollout.Keys {
		keys = append(keys, RolloutKey{Key: key.Key, Choices: key.Choices, Percent: key.TakesPercent(), Excludes: rollout.Excluded(key.Key)})
	}
	if rollout.Steps != "" {
		keys = append(keys, RolloutKey{Key: kinds.SetWeight})
	}
	return keys
}
