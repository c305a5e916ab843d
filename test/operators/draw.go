package operators

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
)

// Objects generates objects named "shop", with each place for a scheduling field absent, empty or in use.
func (o Operator) Objects() *rapid.Generator[Object] {
	return rapid.Custom(func(t *rapid.T) Object {
		d := dice{t}
		metadata := fields{"name": "shop"}
		drawn := Object{Content: fields{"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": metadata, "spec": o.draw(d)}}
		if o.Kind == "RabbitmqCluster" && d.oneIn(4) {
			metadata["annotations"] = fields{noDefaultSpread: "true"}
		}
		if o.Kind == "KafkaNodePool" {
			metadata["labels"] = fields{"strimzi.io/cluster": "bus"}
			drawn.Parent = fields{"apiVersion": o.APIVersion, "kind": "Kafka", "metadata": fields{"name": "bus"}, "spec": drawKafka(d)}
		}
		return drawn
	})
}

var shorthand = strings.NewReplacer("REQ", "requiredDuringSchedulingIgnoredDuringExecution", "PREF", "preferredDuringSchedulingIgnoredDuringExecution")

// Parse reads flow YAML, in which REQ and PREF are short for an affinity's two keys.
func Parse(text string) map[string]any {
	var parsed fields
	if err := yaml.Unmarshal([]byte(shorthand.Replace(text)), &parsed); err != nil {
		panic(err)
	}
	return parsed
}

// Few choices make the places collide.
var choices = map[string][]string{
	"tolerations":  {"[{key: a}]", "[{key: a}, {key: b, operator: Exists}]", "[{key: c, value: x}]"},
	"nodeSelector": {"{pool: a}", "{pool: b, disk: ssd}", "{edge: ''}"},
	"affinity": {
		"{nodeAffinity: {REQ: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}",
		"{nodeAffinity: {REQ: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}, {matchExpressions: [{key: c, operator: Exists}]}]}}}",
		"{nodeAffinity: {PREF: [{weight: 5, preference: {matchExpressions: [{key: d, operator: Exists}]}}]}, podAntiAffinity: {REQ: [{topologyKey: a}]}}",
		"{podAntiAffinity: {PREF: [{weight: 9, podAffinityTerm: {topologyKey: b}}]}, podAffinity: {REQ: [{topologyKey: c}]}}",
		"{podAntiAffinity: {PREF: [{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: shop}}}}]}}",
	},
	"topologySpreadConstraints": {
		"[{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]",
		"[{topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}, {topologyKey: topology.kubernetes.io/zone, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}]",
		"[{topologyKey: topology.kubernetes.io/zone, maxSkew: 3, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: x}}}]",
	},
	"priorityClassName": {"low", "high"},
	"schedulerName":     {"packer"},
}

type dice struct{ *rapid.T }

func (d dice) oneIn(chances int) bool {
	return rapid.IntRange(1, chances).Draw(d.T, "chance") == chances
}

// rules draws scheduling fields, but for some.
func (d dice) rules(but ...string) fields {
	drawn := fields{}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		switch {
		case slices.Contains(but, name):
		case d.oneIn(2):
			drawn[name] = Parse("{value: " + rapid.SampledFrom(choices[name]).Draw(d.T, name) + "}")["value"]
		case name == "affinity" && d.oneIn(4):
			drawn[name] = fields{}
		case name == "tolerations" && d.oneIn(4):
			drawn[name] = []any{}
		}
	}
	return drawn
}

func with(base fields, text string) fields {
	maps.Copy(base, Parse(text))
	return base
}

func (d dice) template() fields {
	return fields{"spec": with(d.rules(), "{containers: [{name: main, image: app}]}")}
}

// maybe sets a key, more often than not.
func (d dice) maybe(parent fields, key string, value any) fields {
	if !d.oneIn(3) {
		parent[key] = value
	}
	return parent
}

func drawRabbitmq(d dice) fields {
	spec := with(d.rules("nodeSelector", "topologySpreadConstraints", "priorityClassName", "schedulerName"), "{replicas: 3}")
	return d.maybe(spec, "override", fields{"statefulSet": fields{"spec": fields{"template": fields{"spec": with(d.rules(), "{containers: []}")}}}})
}

func drawElasticsearch(d dice) fields {
	var sets []any
	for _, name := range []string{"masters", "data"} {
		pod := d.maybe(d.rules(), "containers", []any{Parse("{name: elasticsearch, env: [{name: HEAP}]}")})
		sets = append(sets, d.maybe(fields{"name": name, "count": int64(3)}, "podTemplate", fields{"spec": pod}))
	}
	return fields{"nodeSets": sets}
}

func drawAlertmanager(d dice) fields {
	return d.maybe(d.rules(), "containers", []any{Parse("{name: proxy, image: proxy}")})
}

func drawStrimziPart(d dice) fields {
	template := d.maybe(d.maybe(fields{}, "kafkaContainer", Parse("{env: [{name: RACK}]}")), "pod", d.rules("nodeSelector"))
	return d.maybe(Parse("{replicas: 3}"), "template", template)
}

func drawKafka(d dice) fields {
	return d.maybe(fields{"kafka": drawStrimziPart(d)}, "entityOperator", d.maybe(fields{}, "template", fields{"pod": d.rules("nodeSelector")}))
}

func drawLeaderWorker(d dice) fields {
	return fields{"leaderWorkerTemplate": d.maybe(fields{"size": int64(3), "workerTemplate": d.template()}, "leaderTemplate", d.template())}
}

func drawJobSet(d dice) fields {
	job := func(name string) any {
		return fields{"name": name, "template": fields{"spec": fields{"template": d.template()}}}
	}
	return d.maybe(fields{"replicatedJobs": []any{job("driver"), job("workers")}}, "suspend", true)
}

func drawScaledJob(d dice) fields { return fields{"jobTargetRef": fields{"template": d.template()}} }

func drawVirtualMachine(d dice) fields {
	return fields{"template": fields{"spec": with(d.rules(), "{domain: {devices: {}}, volumes: [{name: boot, containerDisk: {image: os}}]}")}}
}

func drawSpark(d dice) fields {
	spec, but := fields{}, []string{"topologySpreadConstraints"}
	if d.oneIn(3) {
		spec, but = Parse("{nodeSelector: {pool: spark, os: linux}}"), append(but, "nodeSelector")
	}
	if d.oneIn(4) {
		with(spec, "{sparkConf: {spark.kubernetes.node.selector.disk: hdd, spark.kubernetes.executor.node.selector.spot: 'yes', spark.kubernetes.scheduler.name: fair}}")
	}
	if d.oneIn(6) {
		spec["batchScheduler"] = "volcano"
	}
	for _, role := range []string{"driver", "executor"} {
		spec[role] = d.maybe(d.rules(but...), "template", d.template())
	}
	return spec
}
