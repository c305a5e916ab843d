package patch

import "testing"

func TestTolerations(t *testing.T) {
	const (
		blanks = "{operator: Exists}, {key: pool, value: blue}, {key: drain, operator: Exists, effect: NoExecute, tolerationSeconds: 0}"
		red    = "{key: team, value: red, effect: NoSchedule}"
		green  = "{key: team, value: green, effect: NoSchedule}"
		evict  = "{key: team, value: red, effect: NoExecute}"
		team   = "{tolerations: [" + red + ", " + green + ", " + evict + "]}"
	)
	onPodSpec(t, []ruleCase{
		{"rows with blank parts and a zero stay", "{tolerations: [" + blanks + "]}", `add tolerations {key: gpu, operator: Exists, value: "", tolerationSeconds: null}`,
			"{tolerations: [" + blanks + ", {key: gpu, operator: Exists}]}"},
		{"as people type", "{}", `add tolerations {key: " Gpu ", operator: exists, value: x, effect: " NOEXECUTE", tolerationSeconds: "300"}`,
			"{tolerations: [{key: Gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 300}]}"},
		{"no operator is Equal", "{tolerations: [{key: pool, value: blue}]}", "add tolerations {key: pool, operator: Equal, value: blue}", "same"},
		{"delete one of a shared key", team, "delete tolerations " + green, "{tolerations: [" + red + ", " + evict + "]}"},
		{"delete by id", team, "delete tolerations {id: 0}", "{tolerations: [" + green + ", " + evict + "]}"},
		{"ids refer to the object as read", "{tolerations: [" + red + ", " + red + ", " + green + "]}", "delete tolerations {id: 0}\ndelete tolerations {id: 1}", "{tolerations: [" + green + "]}"},
		{"a key alone is ambiguous", team, "delete tolerations {key: team}", "Ambiguous"},
		{"update narrows by effect", team, "update tolerations {key: team, value: blue, effect: NoExecute}",
			"{tolerations: [" + red + ", " + green + ", {key: team, value: blue, effect: NoExecute}]}"},
		{"update does not guess", team, "update tolerations {key: team, value: blue, effect: NoSchedule}", "Ambiguous"},
		{"no key selects only keyless rows", "{tolerations: [{key: a, operator: Exists}, {operator: Exists}]}", "delete tolerations {operator: Exists}", "{tolerations: [{key: a, operator: Exists}]}"},
		{"no key and no keyless row", team, "delete tolerations {effect: NoExecute}", "RuleNotFound"},
		{"ifPresent", team, "delete? tolerations {key: other}", "same"},
		{"an empty body selects nothing", team, "delete tolerations {}", "Invalid key"},
		{"a stale id", team, "delete tolerations {id: abc-0}", "RuleNotFound"},
		{"the last row takes the list with it", "{tolerations: [" + red + "]}", "delete tolerations {key: team}", "{}"},
		{"update keeps unknown fields", "{tolerations: [{key: a, value: x, future: 1}]}", "update tolerations {key: a, operator: Exists, future: 2}", "{tolerations: [{key: a, operator: Exists, future: 1}]}"},
		{"an unknown field that another row holds", "{tolerations: [{key: a, future: 1}, {key: b}]}", "update tolerations {key: b, future: 1}", "BadRequest future"},
		{"an operator from a newer cluster", `{tolerations: [{key: sla, operator: Gt, value: "9"}]}`, `update tolerations {key: sla, operator: Gt, value: "8"}`, `{tolerations: [{key: sla, operator: Gt, value: "8"}]}`},
		{"a misspelt field", "{}", "add tolerations {key: a, efect: NoSchedule}", "BadRequest efect"},
		{"a wrong type", "{}", "add tolerations {key: a, value: true}", "BadRequest value"},
		{"a wrong effect", "{}", "add tolerations {key: a, effect: Never}", "Invalid effect"},
		{"seconds need NoExecute", "{}", "add tolerations {key: a, operator: Exists, effect: NoSchedule, tolerationSeconds: 20}", "Invalid tolerationSeconds"},
		{"seconds are whole", "{}", "add tolerations {key: a, effect: NoExecute, tolerationSeconds: 1.5}", "Invalid tolerationSeconds"},
		{"a bad value", "{}", `add tolerations {key: a, value: "not a label value"}`, "Invalid value"},
		{"Equal needs a key", "{}", "add tolerations {operator: Equal, value: blue}", "Invalid operator"},
		{"what is stored malformed is not overwritten", "{tolerations: {key: a}}", "add tolerations {key: b}", "Invalid"},
		{"one bad edit refuses all", "{}", "add tolerations {key: a}\nadd tolerations {key: '!'}", "Invalid key"},
		{"an unknown verb", "{}", "upsert tolerations {key: a}", "Invalid verb"},
		{"an unknown section", "{}", "add toleration {key: a}", "Invalid section"},
		{"a section of another kind", "{}", "add taints {key: a}", "Unsupported"},
	})
}

func TestNodeSelectorAndSettings(t *testing.T) {
	onPodSpec(t, []ruleCase{
		{"add sets the value", "{nodeSelector: {a: x, b: z}}", "add node_selector {key: a, value: w}", "{nodeSelector: {a: w, b: z}}"},
		{"an empty value is a value", "{}", "add node_selector {key: role}", `{nodeSelector: {role: ""}}`},
		{"the last entry takes the map with it", "{nodeSelector: {a: x}}", "delete node_selector {key: a}", "{}"},
		{"delete with another value", "{nodeSelector: {a: x}}", "delete node_selector {key: a, value: z}", "RuleNotFound"},
		{"rename by id", "{nodeSelector: {a: x}}", "update node_selector {id: 0, key: b, value: x}", "{nodeSelector: {b: x}}"},
		{"rename onto another key", "{nodeSelector: {a: x, b: z}}", "update node_selector {id: 0, key: b, value: x}", "Invalid key"},
		{"an id stands for the key", "{nodeSelector: {a: x}}", "update node_selector {id: 0, value: z}", "{nodeSelector: {a: z}}"},
		{"update needs the row", "{}", "update node_selector {key: a, value: x}", "RuleNotFound"},
		{"a class drops a stale priority", "{priority: 0}", "add pod_settings {key: priorityClassName, value: urgent}", "{priorityClassName: urgent}"},
		{"another setting keeps it", "{priority: 5}", "add pod_settings {key: schedulerName, value: volcano}", "{priority: 5, schedulerName: volcano}"},
		{"an empty shell that was there stays", "{affinity: {}}", "add pod_settings {key: nodeName, value: n1}", "{affinity: {}, nodeName: n1}"},
		{"not a setting", "{}", "add pod_settings {key: hostNetwork, value: 'true'}", "Invalid key"},
		{"not a name", "{}", "add pod_settings {key: runtimeClassName, value: G Visor}", "Invalid value"},
	})
}

func TestTopologySpread(t *testing.T) {
	const (
		hard = "{topologyKey: rack, maxSkew: 4, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {app: shop}}}"
		both = "{topologySpreadConstraints: [" + hard + ", {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, extra: OnShard}]}"
		zone = "topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule"
	)
	onPodSpec(t, []ruleCase{
		{"only the second changes", both, "update topology_spread {topologyKey: rack, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}",
			"{topologySpreadConstraints: [" + hard + ", {topologyKey: rack, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway, extra: OnShard}]}"},
		{"a duplicate pair", both, "update topology_spread {id: 1, topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}", "Invalid whenUnsatisfiable"},
		{"self", "{}", "add topology_spread {" + zone + ", self: true}", "{topologySpreadConstraints: [{" + zone + ", labelSelector: {matchLabels: {app: shop}}}]}"},
		{"self leaves out matchLabelKeys", "{}", "add topology_spread {" + zone + ", self: true, matchLabelKeys: [app]}",
			"{topologySpreadConstraints: [{" + zone + ", labelSelector: {}, matchLabelKeys: [app]}]}"},
		{"self and another selector", "{}", "add topology_spread {" + zone + ", self: true, labelSelector: {}}", "Invalid self"},
		{"a key in both", "{}", "add topology_spread {" + zone + ", labelSelector: {matchLabels: {app: x}}, matchLabelKeys: [app]}", "Invalid matchLabelKeys"},
		{"a selector without its wrapper", "{}", "add topology_spread {" + zone + ", labelSelector: {app: x}}", "BadRequest labelSelector.app"},
		{"no skew", "{}", "add topology_spread {topologyKey: zone, maxSkew: 0, whenUnsatisfiable: DoNotSchedule}", "Invalid maxSkew"},
		{"minDomains is for hard rules", "{}", "add topology_spread {topologyKey: zone, maxSkew: 1, minDomains: 2, whenUnsatisfiable: ScheduleAnyway}", "Invalid minDomains"},
	})
}

func TestPodAffinity(t *testing.T) {
	const (
		term = "topologyKey: host, labelSelector: {matchLabels: {app: shop}}"
		hard = "{affinity: {podAntiAffinity: {REQ: [{" + term + ", future: 1}]}}}"
		soft = "{affinity: {podAntiAffinity: {PREF: [{weight: 50, podAffinityTerm: {" + term + ", future: 1}}]}}}"
		both = "{affinity: {podAntiAffinity: {REQ: [{" + term + "}], PREF: [{weight: 50, podAffinityTerm: {" + term + ", future: 1}}]}}}"
	)
	onPodSpec(t, []ruleCase{
		{"required to preferred", hard, "update pod_anti_affinity {" + term + ", weight: 50}", soft},
		{"preferred to required", soft, "update pod_anti_affinity {topologyKey: host, self: true}", hard},
		{"a whole row is the required one", both, "delete pod_anti_affinity {" + term + "}", soft},
		{"a part of it is ambiguous", both, "delete pod_anti_affinity {topologyKey: host}", "Ambiguous"},
		{"no shell is left", hard, "delete pod_anti_affinity {topologyKey: host}", "{}"},
		{"the other section is another", hard, "delete pod_affinity {topologyKey: host}", "RuleNotFound"},
		{"an empty selector is kept", "{}", "add pod_affinity {topologyKey: z, labelSelector: {EXPR: [{key: a, operator: exists}]}, namespaceSelector: {}}",
			"{affinity: {podAffinity: {REQ: [{topologyKey: z, labelSelector: {EXPR: [{key: a, operator: Exists}]}, namespaceSelector: {}}]}}}"},
		{"weight 0", "{}", "add pod_affinity {" + term + ", weight: 0}", "Invalid weight"},
		{"no topology key", "{}", "add pod_affinity {self: true}", "Invalid topologyKey"},
		{"a bad expression", "{}", "add pod_affinity {topologyKey: z, labelSelector: {EXPR: [{key: a, operator: In}]}}", "Invalid labelSelector.matchExpressions.values"},
	})
}

func TestNodeAffinity(t *testing.T) {
	const a, b, c = "{key: a, operator: Exists}", "{key: b, operator: Exists}", "{key: c, operator: Exists}"
	const name = "{matchFields: [{key: metadata.name, operator: NotIn, values: [w7]}]}"
	term := func(rows string) string { return "{EXPR: [" + rows + "]}" }
	soft := func(weight, rows string) string { return "{weight: " + weight + ", preference: " + term(rows) + "}" }
	affinity := func(fields string) string { return "{affinity: {nodeAffinity: {" + fields + "}}}" }
	required := func(terms string) string { return affinity("REQ: {TERMS: [" + terms + "]}") }
	ab, ac := a+", "+b, a+", "+c
	onPodSpec(t, []ruleCase{
		{"a required row goes into every term", required(term(a) + "," + term(b)), "add node_affinity " + c, required(term(ac) + "," + term(b+","+c))},
		{"but not twice", required(term(a) + "," + term(b)), "add node_affinity " + a, required(term(a) + "," + term(b+","+a))},
		{"nor into a term that matches nothing", required("{}," + term(a)), "add node_affinity " + b, required("{}," + term(ab))},
		{"one past the last opens a term", required(term(a)), "add node_affinity {key: b, operator: Exists, term: 1}\nadd node_affinity {key: c, operator: Exists, term: 1}",
			required(term(a) + "," + term(b+","+c))},
		{"two past the last", required(term(a)), "add node_affinity {key: b, operator: Exists, term: 2}", "Invalid term"},
		{"a preferred row opens a term, and matchFields stays", required(name), "add node_affinity {key: a, operator: Exists, weight: 10}",
			affinity("REQ: {TERMS: [" + name + "]}, PREF: [" + soft("10", a) + "]")},
		{"a term has one weight", affinity("PREF: [" + soft("10", a) + "]"), "add node_affinity {key: b, operator: Exists, weight: 20, term: 0}", "Invalid weight"},
		{"remove the first of three terms", required(term(a) + "," + term(b) + "," + term(c)), "delete node_affinity {term: 0}", required(term(b) + "," + term(c))},
		{"terms refer to the object as read", required(term(a) + "," + term(b) + "," + term(c)), "delete node_affinity {term: 0}\ndelete node_affinity {term: 1}", required(term(c))},
		{"a blank term can be removed", required("{}," + term(a)), "delete node_affinity {term: 0}", required(term(a))},
		{"no such term", required(term(a)), "delete node_affinity {term: 1}", "RuleNotFound"},
		{"the last row leaves no shell", required(term(a)), "delete node_affinity {key: a}", "{}"},
		{"delete in every term", required(term(ab) + "," + term(ac)), "delete node_affinity {key: a}", required(term(b) + "," + term(c))},
		{"delete in one by id", required(term(ab) + "," + term(ac)), "delete node_affinity {id: 2}", required(term(ab) + "," + term(c))},
		{"different rows of one key", required(term(a) + "," + term("{key: a, operator: In, values: [x]}")), "delete node_affinity {key: a}", "Ambiguous"},
		{"update in every term", required(term(ab) + "," + term(a)), "update node_affinity {key: a, operator: DoesNotExist}",
			required(term("{key: a, operator: DoesNotExist},"+b) + "," + term("{key: a, operator: DoesNotExist}"))},
		{"required to preferred", required(term(ab) + "," + term(ac)), "update node_affinity {key: a, operator: Exists, weight: 5}",
			affinity("REQ: {TERMS: [" + term(b) + "," + term(c) + "]}, PREF: [" + soft("5", a) + "]")},
		{"preferred to required is really required", affinity("REQ: {TERMS: [" + term(b) + "," + term(c) + "]}, PREF: [" + soft("5", a) + "]"),
			"update node_affinity {id: 2, key: a, operator: Exists, term: 0}", required(term(b+","+a) + "," + term(c+","+a))},
		{"a new weight is the whole term's", affinity("PREF: [" + soft("5", ab) + "]"), "update node_affinity {id: 0, key: a, operator: Exists, weight: 9, term: 0}",
			affinity("PREF: [" + soft("9", ab) + "]")},
		{"a lone row changes weight in place", affinity("PREF: [" + soft("5", a) + "," + soft("5", b) + "]"), "update node_affinity {key: a, operator: Exists, weight: 9}",
			affinity("PREF: [" + soft("9", a) + "," + soft("5", b) + "]")},
		{"move to another term", required(term(ab) + "," + term(c)), "update node_affinity {id: 1, key: b, operator: Exists, term: 1}", required(term(a) + "," + term(c+","+b))},
		{"values are a set", required(term("{key: a, operator: In, values: [x, z]}")), "add node_affinity {key: a, operator: in, values: [z, ' x']}", "same"},
		{"a field", "{}", "add node_affinity {key: metadata.name, operator: NotIn, values: [w7], field: true}", required(name)},
		{"false is not the same as unsent", required(name), "delete node_affinity {key: metadata.name, field: false}", "RuleNotFound"},
		{"a field takes one value", "{}", "add node_affinity {key: metadata.name, operator: In, values: [a, b], field: true}", "Invalid values"},
		{"only the name is a field", "{}", "add node_affinity {key: spec.zone, operator: In, values: [a], field: true}", "Invalid key"},
		{"Gt takes a number", "{}", "add node_affinity {key: a, operator: Gt, values: [many]}", "Invalid values"},
		{"Exists takes none", "{}", "add node_affinity {key: a, operator: Exists, values: [x]}", "Invalid values"},
		{"values are a list", "{}", "add node_affinity {key: a, operator: In, values: x}", "BadRequest values"},
	})
}

func TestTemplatesAndLocks(t *testing.T) {
	const tolerant = "{metadata: {labels: {app: shop}}, spec: {containers: [], tolerations: [{key: a}]}}"
	const pool = "{template: POD, templatePool: {big: POD}}"
	onSpec(t, "apps.tkestack.io/v1 TApp", []ruleCase{
		{"none named", pool, "add tolerations {key: a}", "Ambiguous"},
		{"one named", pool, "add tolerations@big {key: a}", "{template: POD, templatePool: {big: " + tolerant + "}}"},
		{"named in the row", pool, "add tolerations {key: a, template: big}", "{template: POD, templatePool: {big: " + tolerant + "}}"},
		{"all", pool, "add tolerations@* {key: a}", "{template: " + tolerant + ", templatePool: {big: " + tolerant + "}}"},
		{"delete where present", "{template: POD, templatePool: {big: " + tolerant + "}}", "delete tolerations@* {key: a}", pool},
		{"present nowhere", pool, "delete tolerations@* {key: a}", "RuleNotFound"},
		{"no such template", pool, "add tolerations@small {key: a}", "NotFound"},
	})
	onSpec(t, "batch.volcano.sh/v1alpha1 Job", []ruleCase{
		{"tasks are fixed", "{tasks: [{name: a, template: POD}, {name: b, template: POD}]}", "add tolerations {key: a}", "Immutable"},
		{"so is the scheduler", "{tasks: [{name: a, template: POD}]}", "add pod_settings {key: schedulerName, value: x}", "Immutable"},
		{"the job's class is not", "{tasks: [{name: a, template: POD}]}", "add pod_settings {key: priorityClassName, value: x}", "{priorityClassName: x, tasks: [{name: a, template: POD}]}"},
	})
	onSpec(t, "postgresql.cnpg.io/v1 Cluster", []ruleCase{
		{"its own layout", "{affinity: {topologyKey: zone}}", "add tolerations {key: a}\nadd pod_anti_affinity {topologyKey: z}",
			"{affinity: {topologyKey: zone, tolerations: [{key: a}], additionalPodAntiAffinity: {REQ: [{topologyKey: z}]}}}"},
		{"a setting that it lacks", "{}", "add pod_settings {key: nodeName, value: x}", "Invalid key"},
	})
	onSpec(t, "v1 Node", []ruleCase{
		{"taint", "{}", "add taints {key: a, effect: noschedule}", "{taints: [{key: a, effect: NoSchedule}]}"},
		{"the last taint leaves the spec", "{taints: [{key: a, effect: NoSchedule}]}", "delete taints {key: a}", "{}"},
		{"a taint needs an effect", "{}", "add taints {key: a}", "Invalid effect"},
		{"one value for a key and effect", "{taints: [{key: a, effect: NoSchedule}]}", "add taints {key: a, value: x, effect: NoSchedule}", "Invalid effect"},
	})
}
