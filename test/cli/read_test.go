package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/sandbox"
)

func (s *shell) awaitUnschedulable(app string) {
	s.Helper()
	must(s.T, sandbox.Await(func() error {
		if out := s.kubectl("get", "pods", "-l", "app="+app, "-o", "jsonpath={..conditions..reason}"); !strings.Contains(out, "Unschedulable") {
			return fmt.Errorf("its pods' conditions are %q", out)
		}
		return nil
	}))
}

func TestEveryReadAnswersAlikeLiveByURLAndFromFiles(t *testing.T) {
	s := newShell(t, "reads")
	s.deploy("web", 2, "nodeSelector: {pool: general}")
	s.deploy("trainer", 1, "nodeSelector: {pool: gpu}")
	s.deploy("single", 1, "nodeSelector: {pool: lone}, tolerations: [{key: lone, operator: Exists}]")
	s.awaitRollout("web")
	s.awaitRollout("single")
	s.awaitUnschedulable("trainer")
	s.run(0, `berth edit deploy/web -n $NS --max-surge 2 --reason 'faster rollouts' --yes`)
	pod := s.kubectl("get", "pods", "-l", "app=trainer", "-o", "jsonpath={.items[0].metadata.name}")
	s.run(0, `berth snapshot > $TMP/cluster.yaml && berth snapshot --berth $URL -o json > $TMP/cluster.json`)
	s.run(0, `berth get -n $NS --from $TMP/cluster.json`).prints("deployment/web 2/2")

	for name, way := range map[string]string{"live": "", "by URL": "--berth $URL", "from files": "--from $TMP/cluster.yaml"} {
		t.Run(name, func(t *testing.T) {
			s := &shell{t, s.home, s.namespace, s.env}
			run := func(status int, args string) result { t.Helper(); return s.run(status, "berth "+args+" "+way) }
			if r := run(0, "get -n $NS").prints("NAME READY PENDING RULES", "deployment/web 2/2 - node selector: pool=general", "deployment/trainer 0/1 1"); r.stderr != "" {
				t.Errorf("a plain read wrote to standard error: %s", r.stderr)
			}
			run(0, "get deploy -A --pending").prints("reads deployment/trainer").omits("reads deployment/web")
			run(0, "get Deployments.apps web -n $NS").prints("2 of 2 pods are ready", "node selector pool=general", "maxSurge=2")
			run(0, "get no -l pool=gpu").prints("gpu-1 Ready", "gpu=true:NoSchedule").omits("a-1")
			harness.Same(t, run(0, "get -n $NS -o json").at("count"), "3")

			for _, name := range []string{"deploy/trainer", "trainer", pod, "po " + pod} {
				run(0, "why -n $NS "+name).prints("taint gpu=true:NoSchedule is not tolerated", "berth edit deployment/trainer -n reads --tolerate gpu=true:NoSchedule").omits("edit pod/")
			}
			harness.Same(t, run(0, "why deploy/trainer -n $NS -o json").at("after.placeable"), "0")

			run(1, "whatif --lose pool=lone").prints("reads deployment/single down 1 0 0")
			run(0, "whatif --drain spare-1")
			run(0, "whatif --drain node/lone-1 --add lone-1=1").prints("reads deployment/single recovers")
			harness.Same(t, run(1, "whatif --drain pool=lone --each kubernetes.io/hostname -o json").at("groups.0.value"), "lone-1")

			run(1, "audit -n $NS").prints("error NoNodeFits: deployment/trainer in reads", "--tolerate gpu=true:NoSchedule")
			run(0, "audit -n $NS --fail-on never")
			run(0, "audit -n $NS --code SingleZone,UnusedToleration").omits("NoNodeFits")
			harness.Same(t, run(1, "audit -n $NS -o json").at("severities.error"), "1")
			harness.Same(t, run(1, "audit -n $NS -o sarif").at("runs.0.results.0.level"), "error")
			run(0, "audit -n $NS -o sarif --severity warning,info")

			run(0, "history -n $NS").prints("deployment/web", `("faster rollouts")`)
			harness.Same(t, run(0, "history deploy/web -n $NS -o json").at("rows.0.user"), "admin")
			run(0, "edit deploy/trainer -n $NS --tolerate gpu --dry-run").prints("+ tolerations gpu", "nothing was written")
		})
	}
	s.run(2, `berth edit deploy/web -n $NS --tolerate gpu --yes --from $TMP/cluster.yaml`).complains("--dry-run")
	if made, _ := os.ReadDir(s.home); len(made) > 0 {
		t.Errorf("the commands have left %v in the home folder", made)
	}
}

func TestAPrintedFixCanBePasted(t *testing.T) {
	s := newShell(t, "fixes")
	required := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	const typo = "{matchExpressions: [{key: pool, operator: In, values: [genral]}]}"
	cases := []struct{ name, spec, way, fix string }{
		{"taint", "nodeSelector: {pool: gpu}", "", "--tolerate gpu=true:NoSchedule"},
		{"selector", "nodeSelector: {pool: genral}", "--berth $URL", "--node-selector pool=general --berth=http"},
		{"affinity", required(typo), "--context sandbox", "--require 'pool in (general)' --overwrite --context sandbox"},
		{"terms", required(typo + ", {matchExpressions: [{key: absent, operator: Exists}]}"), "", "--edits '[{"},
	}
	for _, c := range cases {
		s.deploy(c.name, 1, c.spec)
	}
	for _, c := range cases {
		s.awaitUnschedulable(c.name)
		line := s.run(0, "kubectl berth why deploy/"+c.name+" -n $NS "+c.way).prints(c.fix).offered("kubectl berth edit ")
		s.run(0, line+" --yes").prints("Changed deployment/" + c.name)
		s.awaitRollout(c.name)
	}
}

func TestACustomKindByItsShortNameAndEachOfItsTemplates(t *testing.T) {
	s := newShell(t, "custom")
	must(t, cluster.Apply(t.Context(), `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: rayclusters.ray.io},
  spec: {group: ray.io, scope: Namespaced, names: {kind: RayCluster, plural: rayclusters, shortNames: [ray]},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
---
{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: train, namespace: custom}, spec: {
  headGroupSpec: {template: {spec: {containers: [{name: a, image: a}]}}},
  workerGroupSpecs: [{groupName: gpus, replicas: 1, template: {spec: {nodeSelector: {pool: gpu}, containers: [{name: a, image: a}]}}}]}}`))
	s.run(0, "berth get RayClusters.v1.ray.io/train -n $NS").prints("node selector of gpus pool=gpu")
	s.run(2, "berth edit ray/train -n $NS --tolerate gpu --yes").complains("template")
	fix := s.run(0, "berth why ray/train -n $NS").prints("template head", "template gpus").offered("berth edit raycluster.ray.io/train")
	s.run(0, fix+" --yes").prints("+ tolerations of gpus")
	s.stored("ray/train", "spec.workerGroupSpecs.0.template.spec.tolerations.0.key", "gpu")
	s.stored("ray/train", "spec.headGroupSpec.template.spec.tolerations", "null")
}

func TestMistakesEndWithStatus2AndNameTheirCause(t *testing.T) {
	s := newShell(t, "mistakes")
	s.deploy("website", 0, "")
	for line, cause := range map[string]string{
		"berth why deplyo/website":                                              "did you mean deploy?",
		"berth why deploy/websit -n $NS":                                        "did you mean website?",
		"berth why websit -n $NS":                                               "did you mean website?",
		"berth get deploy/website":                                              "did you mean deployment/website -n mistakes?",
		"berth why":                                                             "KIND/NAME",
		"berth get deploy/a deploy/b":                                           "does not name one object",
		"berth get -o yaml":                                                     "one of text, json",
		"berth get --context absent":                                            `"absent"`,
		"berth get --berth $URL --as ada":                                       "--as does not go with --berth",
		"berth get --berth $URL --from x.yaml":                                  "--from does not go with --berth",
		"berth get --berth $URL --context absent":                               "clusters: sandbox",
		"BERTH_TOKEN= berth get --berth $URL":                                   "BERTH_TOKEN",
		"BERTH_TOKEN=wrong berth get --berth $URL":                              "not valid",
		"berth get --from absent.yaml":                                          "absent.yaml",
		"berth audit --fail-on fatal":                                           "one of error, warning",
		"berth audit --all-contexts --context sandbox":                          "does not go with",
		"berth whatif":                                                          "--lose SELECTOR",
		"berth whatif --lose pool=genral":                                       "general",
		"berth whatif --drain spar-1":                                           "spare-1",
		"berth undo":                                                            "--batch",
		"berth undo --batch '' --yes":                                           "--batch is empty",
		"berth undo deploy/website -n $NS --yes":                                "no edit to undo",
		"berth edit deploy/website -n $NS --yes":                                "give a rule",
		"berth edit deploy -n $NS -l '' --tolerate a --yes":                     "either name one object",
		"berth edit deploy/website -n $NS --tolerate a":                         "add --yes",
		"berth edit deploy/website -n $NS --tolerate a:NoSchedul --yes":         "NoSchedule",
		"berth edit deploy/website -n $NS --require 'pool in (a' --yes":         "--require",
		"berth edit deploy/website -n $NS --require pool- --yes":                "berth get deployment/website -n mistakes",
		"berth edit deploy/website -n $NS --spread zone:ScheduleAnywy --yes":    "ScheduleAnywy",
		"berth edit deploy/website -n $NS --preset one-per-nod --yes":           "one-per-node",
		"echo '- {verb: add' | berth edit deploy/website -n $NS --edits - -y":   "line 1",
		"echo '[{verbs: add}]' | berth edit deploy/website -n $NS --edits - -y": "verbs",
	} {
		if r := s.run(2, line).complains("Error:", cause); r.stdout != "" {
			t.Errorf("%s printed %q", line, r.stdout)
		}
	}
	s.stored("deploy/website", "metadata.generation", "1")
	s.run(1, "berth token --ttl 0s")
}

func TestCompletionAndHelp(t *testing.T) {
	s := newShell(t, "completion")
	s.deploy("web", 0, "")
	for typed, want := range map[string]string{
		"get --context ''":              "sandbox",
		"get --berth $URL --context ''": "sandbox",
		"get -n comp":                   "completion",
		"why dep":                       "deployment/",
		"why -n $NS deploy/":            "deploy/web",
		"edit -n $NS deploy w":          "web",
		"edit node/gp":                  "node/gpu-1",
		"whatif --drain sp":             "spare-1",
		"edit --preset one":             "one-per-node",
	} {
		s.run(0, "berth __complete "+typed).prints(want)
	}
	for _, command := range strings.Fields("get why edit undo history whatif audit snapshot") {
		s.run(0, "kubectl berth "+command+" --help").prints("Usage: kubectl berth "+command, "Examples: kubectl berth "+command)
	}
}
