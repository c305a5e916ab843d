package patch

import (
	"slices"

	"github.com/duke-git/lancet/v2/maputil"

	"berth/internal/kinds"
	"berth/internal/problem"
)

// A RolloutSetting is one setting of how pods are replaced.
type RolloutSetting struct {
	Listed
	Key string `json:"key,omitzero" enums:"type,maxUnavailable,maxSurge,partition,setWeight,forceUpdate.maxUnavailable"`
	// A count (3), a percentage ("25%"), or for type, its name.
	Value any `json:"value,omitzero"`
	// For setWeight: the index of the canary step.
	Step *int64 `json:"step,omitzero" extensions:"x-nullable"`
	// Read-only: what the value comes to now, rounded as the kind's controller rounds, and at most the replicas.
	Pods *int64 `json:"pods,omitzero" extensions:"x-nullable" berth:"derived"`
	// Read-only: the key has its default.
	Default bool `json:"default,omitzero" berth:"derived"`
} // @name RolloutSetting

var rollout = &Section{
	Name:        "rollout",
	Shape:       shapeOf[RolloutSetting](),
	fields:      []kinds.Field{kinds.Type, kinds.MaxUnavailable, kinds.MaxSurge, kinds.Partition, kinds.ForceMaxUnavailable, kinds.Steps},
	wholeObject: true,
	selectors:   []string{"key", "step"},
	keyed:       true,
	unique:      []string{"key", "step"},
	labelled:    []string{"key", "value", "step"},
	open:        openRollout,
	tidy:        tidyRolloutValue,
	check:       checkRolloutSetting,
}

func tidyRolloutValue(s *rowList, row Row) {
	if amount, ok := kinds.ParseAmount(row["value"]); ok {
		row["value"] = amount.Value()
	} else if word, isWord := row["value"].(string); isWord && s.object().Rollout().Key(kinds.Type) != nil {
		row["value"] = spelledAs(word, s.object().Rollout().Key(kinds.Type).Choices)
	}
}

type rolloutTable struct {
	*rowList
	spec  *kinds.Rollout
	steps []map[string]any
}

func openRollout(s *rowList) table {
	object := s.object()
	t := &rolloutTable{rowList: s, spec: object.Rollout()}
	for i := range t.spec.Keys {
		key := &t.spec.Keys[i]
		value := object.Setting(key.Key)
		e := s.hold(Row{"key": key.Key, "value": value})
		e.hidden, e.derived = t.switchedOff(key), Row{}
		// A built-in kind's server fills defaults in, so there a default and an unset key look the same.
		if t.stored(key) == nil || (object.Kind.BuiltIn && value == key.DefaultValue()) {
			e.derived["default"] = true
		}
		if key.Key != kinds.Type {
			e.derived["pods"] = int64(min(object.Pods(key.Key), object.Replicas()))
		}
	}
	if slot, has := object.Slot("", kinds.Steps); has {
		t.steps = s.objects(slot.Path.Get(object.Content))
	}
	for i, step := range t.steps {
		if weight, sets := step[kinds.SetWeight].(int64); sets {
			e := s.hold(Row{"key": kinds.SetWeight, "value": weight, "step": int64(i)})
			e.derived = Row{"pods": int64(object.CanaryPods(int(weight)))}
		}
	}
	return t
}

func (t *rolloutTable) slotOf(key *kinds.RolloutKey) kinds.Slot {
	slot, _ := t.object().Slot("", kinds.Field(key.Key))
	return slot
}

func (t *rolloutTable) stored(key *kinds.RolloutKey) any {
	return t.slotOf(key).Path.Get(t.object().Content)
}

// switchedOff reports whether the present type forbids the key.
func (t *rolloutTable) switchedOff(key *kinds.RolloutKey) bool {
	return t.spec.OnlyWhenRolling != "" && key.Key != kinds.Type && !t.rolling()
}

func (t *rolloutTable) rolling() bool { return t.object().Setting(kinds.Type) == "RollingUpdate" }

func (t *rolloutTable) add(row Row) error {
	if row["key"] != kinds.SetWeight {
		return t.rowList.add(row)
	}
	if row["step"] == nil {
		if len(t.agreeing(t.entries, row, "key", "value")) > 0 {
			return nil
		}
		row["step"] = int64(len(t.steps))
	}
	if row["step"] == int64(len(t.steps)) {
		t.appendStep(row["value"])
	}
	return t.rowList.add(row)
}

func (t *rolloutTable) appendStep(weight any) (index int64) {
	t.steps = append(t.steps, map[string]any{kinds.SetWeight: weight})
	return int64(len(t.steps) - 1)
}

func (t *rolloutTable) update(targets []*entry, row Row) error {
	for _, column := range t.section.selectors {
		if row[column] != targets[0].row[column] {
			return problem.InField(problem.Invalid, column, "cannot be changed in an update; delete this row and add the other")
		}
	}
	return t.rowList.update(targets, row)
}

func (t *rolloutTable) store() error {
	edited := map[string]bool{}
	for i := range t.spec.Keys {
		key := &t.spec.Keys[i]
		value := key.DefaultValue()
		at := slices.IndexFunc(t.entries, func(e *entry) bool { return e.row["key"] == key.Key })
		if at >= 0 {
			value, edited[key.Key] = t.entries[at].row["value"], t.entries[at].edited
		}
		switch unchanged := value == t.object().Setting(key.Key); {
		case at >= 0 && !unchanged:
			t.put(key, value)
		case at < 0 && (!unchanged || !t.object().Kind.BuiltIn):
			t.put(key, nil)
		}
	}
	t.storeIdleLimits()
	t.storeSteps()
	return t.settle(edited)
}

func (t *rolloutTable) put(key *kinds.RolloutKey, value any) {
	if value == nil && t.object().Kind.BuiltIn && (key.Key == kinds.Type || (t.spec.Filled && t.rolling())) {
		value = key.DefaultValue() // the API server would fill it in again
	}
	t.slotOf(key).Set(t.object().Content, value)
}

// storeIdleLimits handles limits that the type allows and ignores, as OnDelete does on a DaemonSet. There the API
// server turns a missing one into 0, not into its default, so they are stored all together or not at all.
func (t *rolloutTable) storeIdleLimits() {
	limits := slices.DeleteFunc(slices.Clone(t.spec.Keys), func(key kinds.RolloutKey) bool { return key.Key == kinds.Type })
	changed := func(key kinds.RolloutKey) bool { return t.object().Setting(key.Key) != t.plan.Before.Setting(key.Key) }
	if !t.spec.Filled || t.rolling() || !slices.ContainsFunc(limits, changed) {
		return
	}
	needed := slices.ContainsFunc(limits, func(key kinds.RolloutKey) bool { return t.object().Setting(key.Key) != key.DefaultValue() })
	for _, key := range limits {
		if needed {
			t.put(&key, t.object().Setting(key.Key))
		} else {
			t.put(&key, nil)
		}
	}
}

func (t *rolloutTable) storeSteps() {
	weights := map[any]any{}
	for _, e := range t.entries {
		weights[e.row["step"]] = e.row["value"]
	}
	var steps []any
	for i, step := range t.steps {
		if _, sets := step[kinds.SetWeight].(int64); !sets {
			steps = append(steps, step)
		} else if weight := weights[int64(i)]; weight != nil {
			steps = append(steps, maputil.Merge(step, Row{kinds.SetWeight: weight}))
		}
	}
	if slot, has := t.object().Slot("", kinds.Steps); has && len(steps) > 0 {
		slot.Set(t.object().Content, steps)
	} else if len(t.steps) > 0 {
		slot.Set(t.object().Content, nil)
	}
}
