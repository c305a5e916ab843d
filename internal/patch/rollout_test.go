package patch

import "testing"

func TestRollout(t *testing.T) {
	rolling := func(surge, unavailable string) string {
		return "{type: RollingUpdate, rollingUpdate: {maxSurge: " + surge + ", maxUnavailable: " + unavailable + "}}"
	}
	deployment := func(surge, unavailable string) string { return "{strategy: " + rolling(surge, unavailable) + "}" }
	usual, recreate := deployment("25%", "25%"), "{strategy: {type: Recreate}}"
	onSpec(t, "apps/v1 Deployment", []ruleCase{
		{"a count typed as text", usual, `update rollout {key: maxUnavailable, value: "25"}`, deployment("25%", "25")},
		{"a percentage with a space", usual, `add rollout {key: maxSurge, value: "150 %"}`, deployment("150%", "25%")},
		{"zero", usual, "update rollout {key: maxUnavailable, value: 0}", deployment("25%", "0")},
		{"a fraction", usual, "update rollout {key: maxUnavailable, value: 2.5%}", "Invalid value"},
		{"negative", usual, "update rollout {key: maxUnavailable, value: -1}", "Invalid value"},
		{"over 100%", usual, "update rollout {key: maxUnavailable, value: 120%}", "Invalid value"},
		{"both zero", deployment("0%", "1"), "update rollout {key: maxUnavailable, value: 0}", "Invalid value"},
		{"swapped in one request", deployment("0", "1"), "update rollout {key: maxUnavailable, value: 0}\nupdate rollout {key: maxSurge, value: 1}", deployment("1", "0")},
		{"Recreate drops the block", usual, "update rollout {key: type, value: recreate}", recreate},
		{"and back", recreate, "delete rollout {key: type}", usual},
		{"a limit under Recreate", recreate, "add rollout {key: maxSurge, value: 1}", "Invalid key"},
		{"with the type", recreate, "add rollout {key: maxSurge, value: 1}\nadd rollout {key: type, value: RollingUpdate}", deployment("1", "25%")},
		{"delete returns to the default", deployment("3", "25%"), "delete rollout {key: maxSurge}", usual},
		{"delete of a default", usual, "delete rollout {key: maxSurge}", "same"},
		{"a key of another kind", usual, "add rollout {key: partition, value: 1}", "Invalid key"},
		{"an update of one", usual, "update rollout {key: partition, value: 1}", "RuleNotFound"},
		{"a list as a value", usual, "add rollout {key: maxSurge, value: [1]}", "BadRequest value"},
	})
	daemons := func(surge, unavailable string) string { return "{updateStrategy: " + rolling(surge, unavailable) + "}" }
	onSpec(t, "apps/v1 DaemonSet", []ruleCase{
		{"a surge zeroes the other", daemons("0", "1"), "update rollout {key: maxSurge, value: 20%}", daemons("20%", "0")},
		{"and its removal restores it", daemons("20%", "0"), "delete rollout {key: maxSurge}", daemons("0", "1")},
		{"unavailable zeroes the surge", daemons("20%", "0"), "update rollout {key: maxUnavailable, value: 2}", daemons("0", "2")},
		{"both set", daemons("0", "1"), "add rollout {key: maxSurge, value: 1}\nadd rollout {key: maxUnavailable, value: 1}", "Invalid value"},
		{"neither", daemons("0", "1"), "add rollout {key: maxUnavailable, value: 0}", "Invalid value"},
		{"OnDelete is not filled in", "{updateStrategy: {type: OnDelete, rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}}", "delete rollout {key: maxUnavailable}", "{updateStrategy: {type: OnDelete}}"},
		{"no Recreate", daemons("0", "1"), "add rollout {key: type, value: Recreate}", "Invalid value"},
	})
	onSpec(t, "apps/v1 StatefulSet", []ruleCase{
		{"a partition is an ordinal", "{}", "add rollout {key: partition, value: 50%}", "Invalid value"},
		{"OnDelete drops the block", "{updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}", "add rollout {key: type, value: OnDelete}", "{updateStrategy: {type: OnDelete}}"},
		{"the last key leaves no block", "{updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}", "delete rollout {key: partition}", "{updateStrategy: {type: RollingUpdate}}"},
	})
	onSpec(t, "apps.kruise.io/v1beta1 StatefulSet", []ruleCase{
		{"several at once need Parallel", "{}", "add rollout {key: maxUnavailable, value: 2}", "Invalid value"},
		{"OnDelete would lose a setting", "{updateStrategy: {rollingUpdate: {podUpdatePolicy: InPlaceIfPossible}}}", "add rollout {key: type, value: OnDelete}", "Invalid value"},
	})
	onSpec(t, "apps.tkestack.io/v1 TApp", []ruleCase{
		{"set", "{}", "update rollout {key: maxUnavailable, value: 25%}", "{updateStrategy: {maxUnavailable: 25%}}"},
		{"force", "{}", "add rollout {key: forceUpdate.maxUnavailable, value: 2}", "{updateStrategy: {forceUpdate: {maxUnavailable: 2}}}"},
		{"unset", "{replicas: 1, updateStrategy: {maxUnavailable: 1}}", "delete rollout {key: maxUnavailable}", "{replicas: 1}"},
		{"zero", "{}", "add rollout {key: maxUnavailable, value: 0%}", "Invalid value"},
	})
	canary := func(steps string) string { return "{strategy: {canary: {steps: [" + steps + "]}}}" }
	steps := canary("{setWeight: 10}, {pause: {}}, {setWeight: 50}")
	onSpec(t, "argoproj.io/v1alpha1 Rollout", []ruleCase{
		{"update a step", steps, `update rollout {key: setWeight, step: 2, value: "60%"}`, canary("{setWeight: 10}, {pause: {}}, {setWeight: 60}")},
		{"which step", steps, "update rollout {key: setWeight, value: 60}", "Ambiguous"},
		{"append a step", steps, "add rollout {key: setWeight, value: 80}", canary("{setWeight: 10}, {pause: {}}, {setWeight: 50}, {setWeight: 80}")},
		{"a weight that is there", steps, "add rollout {key: setWeight, value: 50}", "same"},
		{"delete a step", steps, "delete rollout {key: setWeight, step: 0}", canary("{pause: {}}, {setWeight: 50}")},
		{"a pause is not a weight", steps, "add rollout {key: setWeight, step: 1, value: 20}", "Invalid step"},
		{"over the maximum", steps, "add rollout {key: setWeight, step: 0, value: 101}", "Invalid value"},
		{"an empty canary stays", "{strategy: {canary: {maxSurge: 1}}}", "delete rollout {key: maxSurge}", "{strategy: {canary: {}}}"},
		{"blue-green has no percentages", "{template: POD, strategy: {blueGreen: {}}}", "add rollout {key: maxSurge, value: 1}", "Unsupported"},
	})
}

func TestRolloutListsDefaultsAndPods(t *testing.T) {
	object := objectOf(t, "apps.tkestack.io/v1 TApp", parse(t, "{spec: {replicas: 10, template: POD, updateStrategy: {maxUnavailable: 25%}}}"))
	rows := listed(t, object, "rollout")
	same(t, []Row{
		parse(t, "{key: maxUnavailable, value: 25%, pods: 3}"),
		parse(t, "{key: forceUpdate.maxUnavailable, value: 100%, pods: 10, default: true}"),
	}, []Row{without(rows[0], "id"), without(rows[1], "id")})
}
