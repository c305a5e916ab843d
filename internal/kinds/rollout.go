package kinds

import (
	"errors"
	"fmt"
)

// The keys of a rollout.
const (
	Type                = "type"
	MaxUnavailable      = "maxUnavailable"
	MaxSurge            = "maxSurge"
	Partition           = "partition"
	ForceMaxUnavailable = "forceUpdate.maxUnavailable"
	SetWeight           = "setWeight"
)

// Steps is the field that holds an Argo Rollout's canary steps.
const Steps Field = "steps"

// A Pair is a rule that ties maxUnavailable to maxSurge.
type Pair string

// The rules that kinds have.
const (
	NotBothZero Pair = "notBothZero"
	ExactlyOne  Pair = "exactlyOne"
)

// A Rounding says how a controller turns a percentage into pods. A key without one takes counts only.
type Rounding string

const (
	countOnly      Rounding = ""
	up             Rounding = "up"
	down           Rounding = "down"
	downAtLeastOne Rounding = "downAtLeastOne"
	downIfSurge    Rounding = "downIfSurge"
	upLeavingOne   Rounding = "upLeavingOne"
)

// A Rollout describes a kind's rollout settings. Its paths start at Root.
type Rollout struct {
	Root            string       `yaml:"root"`
	Filled          bool         `yaml:"filled"`
	Pair            Pair         `yaml:"pair"`
	OnlyWhenRolling string       `yaml:"onlyWhenRolling"`
	Steps           string       `yaml:"steps"`
	Keys            []RolloutKey `yaml:"keys"`
}

// A RolloutKey describes one rollout setting.
type RolloutKey struct {
	Key         string   `yaml:"key"`
	Path        string   `yaml:"path"`
	Default     any      `yaml:"default"`
	Choices     []string `yaml:"choices"`
	Round       Rounding `yaml:"round"`
	Over100     bool     `yaml:"over100"`
	NonZero     bool     `yaml:"nonZero"`
	Gate        string   `yaml:"gate"`
	OnlyDefault *Lock    `yaml:"onlyDefault"`
}

// DefaultValue is the default as Kubernetes would store it.
func (k *RolloutKey) DefaultValue() any {
	if amount, ok := ParseAmount(k.Default); ok {
		return amount.Value()
	}
	return k.Default
}

// TakesPercent reports whether the key may be a percentage.
func (k *RolloutKey) TakesPercent() bool { return k.Round != countOnly }

// Pinned reports whether, as the object stands, the key may only have its default.
func (k *RolloutKey) Pinned(o *Object) bool {
	return k.OnlyDefault != nil && k.OnlyDefault.When.holds(o.Content)
}

// Key finds a setting by name, or returns nil.
func (r *Rollout) Key(name string) *RolloutKey {
	if r == nil {
		return nil
	}
	for i := range r.Keys {
		if r.Keys[i].Key == name {
			return &r.Keys[i]
		}
	}
	return nil
}

func (r *Rollout) validate() error {
	if r == nil {
		return nil
	}
	errs := []error{oneOf("rollout.pair", r.Pair, "", NotBothZero, ExactlyOne)}
	if r.Pair != "" && (r.Key(MaxSurge) == nil || r.Key(MaxUnavailable) == nil) {
		errs = append(errs, errors.New("rollout.pair needs the keys maxSurge and maxUnavailable"))
	}
	for _, key := range r.Keys {
		errs = append(errs,
			oneOf("rollout.keys.key", key.Key, Type, MaxUnavailable, MaxSurge, Partition, ForceMaxUnavailable),
			oneOf("rollout.keys.round", key.Round, countOnly, up, down, downAtLeastOne, downIfSurge, upLeavingOne))
		_, isAmount := ParseAmount(key.Default)
		_, isWord := key.Default.(string)
		if key.Path == "" || (key.Key == Type && (!isWord || len(key.Choices) == 0)) || (key.Key != Type && !isAmount) {
			errs = append(errs, fmt.Errorf("rollout key %s needs a path and a default (and type needs choices)", key.Key))
		}
	}
	return errors.Join(errs...)
}

// Rollout returns the settings that this object has, or nil. A blue-green Argo Rollout has none.
func (o *Object) Rollout() *Rollout {
	rollout := o.Kind.Rollout
	if rollout == nil {
		return nil
	}
	if !isMap(lookup(o.Content, rollout.Root)) {
		return nil
	}
	return rollout
}

func (o *Object) rolloutSlots() []Slot {
	rollout := o.Rollout()
	if rollout == nil {
		return nil
	}
	root := ParsePath(rollout.Root)
	var slots []Slot
	for _, key := range rollout.Keys {
		slots = append(slots, Slot{Field: Field(key.Key), Path: root.Join(key.Path), floor: len(root)})
	}
	if rollout.Steps != "" {
		slots = append(slots, Slot{Field: Steps, Path: root.Join(rollout.Steps), floor: len(root)})
	}
	return slots
}

// Setting returns a rollout setting as stored, or its default. It is nil if the object has no such key.
func (o *Object) Setting(name string) any {
	slot, ok := o.Slot("", Field(name))
	if !ok {
		return nil
	}
	if value := slot.Path.Get(o.Content); value != nil && value != "" {
		return value
	}
	return o.Kind.Rollout.Key(name).DefaultValue()
}

// Excluded names the key that must be 0 while this one is above 0, if there is one.
func (r *Rollout) Excluded(key string) string {
	if r.Pair != ExactlyOne {
		return ""
	}
	return map[string]string{MaxSurge: MaxUnavailable, MaxUnavailable: MaxSurge}[key]
}
