package cli

import (
	"strings"
	"testing"
)

func TestAFixIsSpeltAsFlagsOnlyWhereTheyMeanTheSame(t *testing.T) {
	const asJSON = "--edits"
	for edits, want := range map[string]string{
		`{verb: add, section: tolerations, rule: {key: a, operator: Equal, value: b, effect: NoSchedule}}`:                                 "--tolerate a=b:NoSchedule",
		`{verb: add, section: tolerations, rule: {key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 0}}`:                     "--tolerate a:NoExecute:0",
		`{verb: delete, section: tolerations, rule: {key: a, operator: Exists, effect: NoSchedule}}`:                                       "--tolerate a:NoSchedule-",
		`{verb: delete, section: tolerations, rule: {operator: Exists}}`:                                                                   asJSON,
		`{verb: add, section: tolerations, rule: {key: a, operator: Equal}}`:                                                               asJSON,
		`{verb: update, section: tolerations, rule: {key: a, value: b}}`:                                                                   asJSON,
		`{verb: delete, section: node_affinity, rule: {key: a, operator: NotIn, values: [b, c]}}`:                                          "--require a notin (b,c)-",
		`{verb: add, section: node_affinity, rule: {key: a, operator: Gt, values: ["4"], weight: 5}}`:                                      "--prefer a>4:5",
		`{verb: add, section: node_affinity, rule: {key: a, operator: Exists, term: 1}}`:                                                   asJSON,
		`{verb: add, section: node_affinity, rule: {key: metadata.name, operator: In, values: [a], field: true}}`:                          asJSON,
		`{verb: update, section: pod_anti_affinity, rule: {topologyKey: z, labelSelector: {matchLabels: {a: b}}, weight: 100}}`:            "--anti-affinity z:a=b:100 --overwrite",
		`{verb: add, section: pod_affinity, rule: {topologyKey: z, labelSelector: {matchLabels: {a: b}}, namespaces: [c]}}`:                asJSON,
		`{verb: add, section: pod_affinity, rule: {topologyKey: z}}`:                                                                       asJSON,
		`{verb: update, section: rollout, rule: {key: maxSurge, value: 0}}`:                                                                "--max-surge 0",
		`{verb: delete, section: pod_settings, template: head, rule: {key: runtimeClassName}}`:                                             "--runtime-class - --template head",
		`{verb: delete, section: pod_settings, rule: {key: nodeName}}`:                                                                     asJSON,
		`{verb: add, section: node_selector, override: true, rule: {key: a, value: b}}`:                                                    asJSON,
		`{verb: add, section: tolerations, template: a, rule: {key: a, value: b}}, {verb: add, section: labels, rule: {key: a, value: b}}`: asJSON,
	} {
		parsed, err := parseEdits([]byte("[" + edits + "]"))
		must(t, err)
		flags := flagsFor(parsed)
		if flags[0] == asJSON {
			flags = flags[:1]
		}
		if got := strings.Join(flags, " "); got != want {
			t.Errorf("%s: got %q, want %q", edits, got, want)
		}
	}
}
