package patch

import (
	"maps"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/problem"
)

func checkRolloutSetting(c *checker) {
	c.required("key", "value")
	spec, name := c.object().Rollout(), c.word("key")
	switch key := spec.Key(name); {
	case len(c.faults) > 0:
	case name == kinds.SetWeight && spec.Steps != "":
		checkWeight(c)
	case key == nil:
		c.fault("key", i18n.T("a %s has no %s", c.object().Kind.Kind, name))
	case c.row["step"] != nil:
		c.fault("step", i18n.T("applies only to setWeight"))
	case name == kinds.Type:
		if !slices.Contains(key.Choices, c.word("value")) {
			c.fault("value", i18n.T("the type of a %s is one of %s", c.object().Kind.Kind, strings.Join(key.Choices, ", ")))
		}
	default:
		checkAmount(c, key)
	}
}

func checkAmount(c *checker, key *kinds.RolloutKey) {
	switch amount, ok := kinds.ParseAmount(c.row["value"]); {
	case !key.TakesPercent() && (!ok || amount.Percent):
		c.fault("value", i18n.T("%s must be a whole number from 0", key.Key))
	case !ok:
		c.fault("value", i18n.T("%s must be a whole number from 0, such as 3, or a whole percentage, such as 25%%", key.Key))
	case amount.Percent && amount.Number > 100 && !key.Over100:
		c.fault("value", i18n.T("%s may be at most 100%%", key.Key))
	case amount.Number == 0 && key.NonZero:
		c.fault("value", i18n.T("%s cannot be 0, or no pod could ever be replaced", key.Key))
	case amount.Value() == c.plan.Before.Setting(key.Key):
	case len(c.object().Kind.Versions) > 0:
		c.plan.noteMayBeDropped(i18n.T("its definition stores another version, and has no conversion webhook"))
	default:
		c.gated("value", key.Gate)
	}
}

func checkWeight(c *checker) {
	amount, ok := kinds.ParseAmount(c.row["value"])
	limit := c.object().MaxWeight()
	if !ok || int(amount.Number) > limit || (amount.Percent && limit != 100) {
		c.fault("value", i18n.T("must be from %d to %d", 0, int64(limit)))
	}
	c.row["value"] = int64(amount.Number) // out of 100, "25%" and 25 are the same weight
	slot, _ := c.object().Slot("", kinds.Steps)
	steps := c.objects(slot.Path.Get(c.object().Content))
	added := len(c.matching(func(e *entry) bool {
		index, _ := e.row["step"].(int64)
		return e.read == nil && index >= int64(len(steps))
	}))
	c.between("step", 0, int64(len(steps)+added))
	if index, sent := c.row["step"].(int64); sent && index >= 0 && index < int64(len(steps)) && steps[index][kinds.SetWeight] == nil {
		c.fault("step", i18n.T("step %d does not set a weight; send %d to add a step at the end", index, len(steps)))
	}
}

// settle applies the rules that tie keys together, once all edits are in. edited names the keys that were set.
func (t *rolloutTable) settle(edited map[string]bool) error {
	object := t.object()
	for i := range t.spec.Keys {
		key := &t.spec.Keys[i]
		switch off := t.switchedOff(key); {
		case off && edited[key.Key]:
			return problem.InField(problem.Invalid, "key", "%s applies only to the type RollingUpdate; set that first, or in the same request", key.Key)
		case off, t.stored(key) == nil:
			t.put(key, nil)
		case key.Pinned(object) && object.Setting(key.Key) != key.DefaultValue():
			return problem.InField(problem.Invalid, "value", "%s %s", key.Key, i18n.FromData(key.OnlyDefault.Msg))
		}
	}
	if t.spec.OnlyWhenRolling != "" && !t.rolling() {
		block := kinds.ParsePath(t.spec.Root).Join(t.spec.OnlyWhenRolling)
		if rest, _ := block.Get(object.Content).(map[string]any); len(rest) > 0 {
			return problem.InField(problem.Invalid, "value", "this type forbids %s, which also holds %s; Berth would lose that, so remove it first",
				block, strings.Join(slices.Sorted(maps.Keys(rest)), ", "))
		}
		return nil
	}
	return t.settlePair(edited)
}

func (t *rolloutTable) settlePair(edited map[string]bool) error {
	if t.spec.Pair == "" {
		return nil
	}
	surge, unavailable := t.spec.Key(kinds.MaxSurge), t.spec.Key(kinds.MaxUnavailable)
	if t.isZero(surge) != t.isZero(unavailable) || (!t.isZero(surge) && t.spec.Pair == kinds.NotBothZero) {
		return nil
	}
	// Exactly one may be non-zero, and a single-row request can set only one, so the other gives way.
	other := unavailable
	if t.object().Setting(other.Key) != t.plan.Before.Setting(other.Key) {
		other = surge
	}
	mayGiveWay := t.spec.Pair == kinds.ExactlyOne && !edited[other.Key]
	var value any
	switch {
	case mayGiveWay && !t.isZero(other):
		value = int64(0)
	case mayGiveWay && other == unavailable:
		value = other.DefaultValue()
	case t.isZero(surge):
		return problem.InField(problem.Invalid, "value", "maxSurge and maxUnavailable cannot both be 0, or no pod could ever be replaced")
	default:
		return problem.InField(problem.Invalid, "value", "only one of maxSurge and maxUnavailable may be above 0 on a %s", t.object().Kind.Kind)
	}
	t.put(other, value)
	t.plan.warn(problem.Warn(problem.AlsoChanged, "%s becomes %v too, because exactly one of maxSurge and maxUnavailable must be above 0.", other.Key, value))
	return nil
}

func (t *rolloutTable) isZero(key *kinds.RolloutKey) bool {
	amount, _ := kinds.ParseAmount(t.object().Setting(key.Key))
	return amount.Number == 0
}
