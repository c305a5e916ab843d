package cli

import (
	"errors"
	"slices"
	"strings"

	"berth/internal/kinds"
	"berth/internal/patch"
)

// A ruleFlag is a flag of edit that adds a section's rule, or with a trailing "-" removes it.
type ruleFlag struct {
	name, section string
	// key is set where the flag stands for one key of its section.
	key   string
	parse ruleParser
	usage string
}

func settingFlag(name, section, key, usage string) ruleFlag {
	return ruleFlag{name, section, key, setting(key), usage}
}

var ruleFlags = []ruleFlag{
	{"tolerate", "tolerations", "", parseToleration, "Tolerate a `TAINT`: KEY[=VALUE][:EFFECT][:SECONDS]"},
	{"require", "node_affinity", "", parseRequired, "Run only on nodes that match a `SELECTOR`"},
	{"prefer", "node_affinity", "", parsePreferred, "Prefer nodes for each requirement of a `SELECTOR`[:WEIGHT] that they meet; the default weight is 100"},
	{"node-selector", "node_selector", "", parseLabels, "Run only on nodes with a label, as `KEY=VALUE`"},
	{"spread", "topology_spread", "", parseSpread, "Spread over a node `LABEL`[:MAX_SKEW][:ScheduleAnyway][:POD_SELECTOR]"},
	{"anti-affinity", "pod_anti_affinity", "", parsePodAffinity, "Keep apart from its own pods, or others, by a node `LABEL`[:POD_SELECTOR][:WEIGHT]"},
	{"affinity", "pod_affinity", "", parsePodAffinity, "Run beside its own pods, or others, by a node `LABEL`[:POD_SELECTOR][:WEIGHT]"},
	settingFlag("priority-class", "pod_settings", "priorityClassName", "The priority class's `NAME`"),
	settingFlag("runtime-class", "pod_settings", "runtimeClassName", "The runtime class's `NAME`"),
	settingFlag("scheduler-name", "pod_settings", "schedulerName", "The scheduler's `NAME`"),
	settingFlag("strategy", "rollout", kinds.Type, "The rollout's `TYPE`, such as RollingUpdate or Recreate"),
	settingFlag("max-unavailable", "rollout", kinds.MaxUnavailable, "Pods that may be down in a rollout: a `COUNT` or a percentage"),
	settingFlag("max-surge", "rollout", kinds.MaxSurge, "Pods that a rollout may add: a `COUNT` or a percentage"),
	settingFlag("partition", "rollout", kinds.Partition, "The `COUNT` of pods that a rollout leaves as they are"),
	{"taint", "taints", "", parseTaint, "Give a node a `TAINT`: KEY[=VALUE]:EFFECT"},
	{"label", "labels", "", parseLabels, "Give a node a label, as `KEY=VALUE`"},
}

// overwritable are the sections in which --overwrite makes a rule take the place of another on its key.
var overwritable = []string{"node_affinity", "pod_affinity", "pod_anti_affinity", "topology_spread", "taints"}

// edits reads one use of the flag.
func (f ruleFlag) edits(typed string) ([]patch.Edit, error) {
	value, removal := strings.CutSuffix(strings.TrimSpace(typed), "-")
	rules, err := f.parse(strings.TrimSpace(value), removal)
	if err != nil {
		return nil, err
	}
	if len(rules) == 0 || value == "" && !removal {
		return nil, errors.New("it is empty")
	}
	edits := make([]patch.Edit, len(rules))
	for i, rule := range rules {
		edits[i] = patch.Edit{Verb: patch.Add, Section: f.section, Rule: rule}
		if removal {
			// As in kubectl taint, a key alone means each of its effects.
			edits[i].Verb, edits[i].All = patch.Delete, (f.name == "taint" || f.name == "tolerate") && rule["effect"] == nil
		}
	}
	return edits, nil
}

// overwriting makes each addition first rewrite the row on its key, if there is one.
func overwriting(edits []patch.Edit) (all []patch.Edit) {
	for _, edit := range edits {
		if edit.Verb == patch.Add && slices.Contains(overwritable, edit.Section) {
			all = append(all, patch.Edit{Verb: patch.Update, Section: edit.Section, Rule: edit.Rule, IfPresent: true})
		}
		all = append(all, edit)
	}
	return all
}

// A ruleValue gathers the edits of all rule flags in the order in which they were typed.
type ruleValue struct {
	flag  ruleFlag
	edits *[]patch.Edit
}

func (v ruleValue) Set(typed string) error {
	edits, err := v.flag.edits(typed)
	*v.edits = append(*v.edits, edits...)
	return err
}

func (ruleValue) String() string { return "" }

func (ruleValue) Type() string { return "string" }
