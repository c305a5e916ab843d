package check_test

import (
	"fmt"
	"strings"
	"testing"

	"berth/internal/check"
	"berth/internal/problem"
	st "berth/internal/source/sourcetest"
)

const (
	typo  = "nodeSelector: {pool: genral}, "
	apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: one}}}]}}, "
	near  = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}, "
	disk  = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], "
)

func claim(class string) string {
	return object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: "+class+", accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}")
}

func newImage(manifest string) string {
	return strings.Replace(manifest, "image: app", "image: app:2", 1)
}

func TestACheckReportsWhatTheManifestsBring(t *testing.T) {
	web, onePerNode := deployment("web", 2, cpu("1")), base.With(running("one", apart+cpu("1"), "a", "b", "c"))
	pending := base.With(st.Workload("Deployment", "stuck", "", typo+cpu("1"), ""))
	agent := base.With(st.Workload("DaemonSet", "agent", "", cpu("100m"), "a", "b", "c"))
	for name, c := range map[string]struct {
		world     world
		manifests string
		want      string
	}{
		"nothing changes":                          {base, lines(web), ""},
		"a new image":                              {base, lines(newImage(web)), ""},
		"other kinds":                              {base, lines(object("v1", "Service", "web", "spec: {}"), object("example.com/v1", "Deployment", "x", "")), ""},
		"a new workload that fits":                 {base, lines(deployment("cart", 3, cpu("1"))), ""},
		"a typo in a new workload":                 {base, lines(web, deployment("cart", 1, typo+cpu("1"))), "error NoNodeFits cart:2; warning UnknownLabel cart:2"},
		"a typo in a running one":                  {base, lines(deployment("web", 2, typo+cpu("1"))), "error NoNodeFits web:1; error RolloutStalls web:1; warning UnknownLabel web:1"},
		"more replicas than there is room for":     {base, lines(deployment("web", 13, cpu("1"))), "error NotAllReplicasFit web:1"},
		"a request that no node holds":             {base, lines(deployment("cart", 1, cpu("5"))), "error NoNodeFits cart:1"},
		"pinned to one zone":                       {base.With(st.Node("a2", "topology.kubernetes.io/zone: a", "")), lines(deployment("web", 2, "nodeSelector: {topology.kubernetes.io/zone: a}, "+cpu("1"))), "warning SingleZone web:1"},
		"a fault that is there already":            {pending, lines(deployment("stuck", 1, typo+cpu("1")), web), ""},
		"its mend":                                 {pending, lines(deployment("stuck", 1, cpu("1"))), ""},
		"another typo in its place":                {pending, lines(deployment("stuck", 1, "nodeSelector: {pool: generall}, "+cpu("1"))), "error NoNodeFits stuck:1; error RolloutStalls stuck:1; warning UnknownLabel stuck:1"},
		"a rollout that would stall, not begun":    {onePerNode, lines(deployment("one", 3, apart+cpu("1"))), ""},
		"a new image begins it":                    {onePerNode, lines(newImage(deployment("one", 3, apart+cpu("1")))), "error RolloutStalls one:1"},
		"with a budget that lets it end":           {onePerNode, lines(newImage(workload("Deployment", "one", "replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 1}}", apart+cpu("1")))), ""},
		"no replicas keeps the live count":         {onePerNode, lines(newImage(workload("Deployment", "one", "", apart+cpu("1")))), "error RolloutStalls one:1"},
		"a new workload whose next rollout stalls": {base, lines(deployment("one", 3, apart+cpu("1"))), "error NextRolloutStalls one:1"},
		"silenced by its annotation":               {base, strings.Replace(lines(deployment("one", 3, apart+cpu("1"))), "{name: one}", "{name: one, annotations: {scheduling.berth/ignore: NextRolloutStalls}}", 1), ""},

		"each fits, and both do not":     {base, lines(deployment("x", 6, cpu("1")), deployment("z", 6, cpu("1"))), "error NotAllReplicasFit z:2"},
		"a later one makes room":         {base, lines(workload("Deployment", "x", "replicas: 11, strategy: {rollingUpdate: {maxUnavailable: 1}}", cpu("1")), deployment("web", 0, cpu("1"))), ""},
		"a later one brings its partner": {base, lines(deployment("x", 1, near+cpu("100m")), deployment("cache", 1, cpu("100m"))), ""},
		"without its partner":            {base, lines(deployment("x", 1, near+cpu("100m"))), "error NoNodeFits x:1"},
		"the order decides": {base, lines(deployment("small", 1, cpu("1")), workload("Deployment", "large", "strategy: {type: Recreate}", cpu("4"))),
			"warning NoNodeFits large:2; info FullOutage large:2"},
		"it fills the cluster": {base, lines(workload("Deployment", "x", "replicas: 10, strategy: {rollingUpdate: {maxUnavailable: 1}}", cpu("1"))), "warning NextRolloutStalls web:1"},

		"a quota that is too small for a new workload":         {base, lines(quota("requests.cpu: 4"), deployment("cart", 3, cpu("1"))), "error PodRejected cart:2"},
		"a quota that is raised with it":                       {base.With(world{quota("requests.cpu: 4")}), lines(deployment("cart", 3, cpu("1")), quota("requests.cpu: 9")), ""},
		"a quota that stalls a workload outside the manifests": {base, lines(object("v1", "Service", "web", ""), quota("requests.cpu: 2")), "error NextRolloutStalls web:2"},
		"a LimitRange gives requests":                          {base, lines(object("v1", "LimitRange", "l", "spec: {limits: [{type: Container, defaultRequest: {cpu: 5}}]}"), deployment("cart", 1, "containers: [{name: c, image: c}]")), "error NoNodeFits cart:2"},
		"a budget that blocks drains":                          {base, lines(web, budget("web", "minAvailable: 2")), "warning BudgetBlocksDrain web:2"},
		"a budget of a new workload":                           {base, lines(deployment("cart", 2, cpu("1")), budget("cart", "maxUnavailable: 0")), "warning BudgetBlocksDrain cart:2"},
		"a budget that is mended":                              {base.With(world{budget("web", "minAvailable: 2")}), lines(budget("web", "minAvailable: 1")), ""},
		"a priority class that does not exist":                 {base, lines(deployment("cart", 1, "priorityClassName: high, "+cpu("1"))), "error PodRejected cart:1"},
		"one that comes with it":                               {base, lines(deployment("cart", 1, "priorityClassName: high, "+cpu("1")), st.PriorityClass("high", 9)[0]), ""},
		"and preempts": {base, lines(workload("Deployment", "cart", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}", "priorityClassName: high, "+cpu("4")), st.PriorityClass("high", 9)[0]),
			"warning PodsPreempted cart:1"},
		"an autoscaler's maximum":                 {base, lines(web, autoscaler("web", 2, 20)), "warning ScaleOutBlocked web:2"},
		"one that fits":                           {base, lines(autoscaler("web", 2, 9)), ""},
		"an autoscaler's minimum":                 {base, lines(autoscaler("web", 13, 13)), "error NotAllReplicasFit web:1"},
		"KEDA's maximum":                          {base, lines(object("keda.sh/v1alpha1", "ScaledObject", "s", "spec: {scaleTargetRef: {name: web}, maxReplicaCount: 20}")), "warning ScaleOutBlocked web:1"},
		"a NodePool that comes with its workload": {base, lines(deployment("cart", 1, "nodeSelector: {pool: burst}, "+cpu("1")), nodePool(100)), "info NeedsScaleUp cart:1"},
		"one whose limit is too low":              {base, lines(deployment("cart", 1, "nodeSelector: {pool: burst}, "+cpu("8")), nodePool(4)), "error NoNodeFits cart:1"},
		"a claim that does not exist":             {base, lines(deployment("cart", 1, disk+cpu("1"))), "error NoNodeFits cart:1"},
		"one that comes with it, to be made":      {base, lines(deployment("cart", 1, disk+cpu("1")), claim("fast")), ""},
		"one of a class that does not exist":      {base, lines(deployment("cart", 1, disk+cpu("1")), claim("fsat")), "error NoNodeFits cart:1"},

		"a new StatefulSet":                    {base, lines(workload("StatefulSet", "db", "replicas: 3", cpu("2"))), ""},
		"a DaemonSet is taken off all nodes":   {agent, lines(workload("DaemonSet", "agent", "", "nodeSelector: {gpu: a100}, "+cpu("100m"))), "error NoNodeFits agent:1"},
		"or off some":                          {agent, lines(workload("DaemonSet", "agent", "", "nodeSelector: {topology.kubernetes.io/zone: a}, "+cpu("100m"))), "warning PodsEvicted agent:1"},
		"a new one waits for its kind of node": {base, lines(workload("DaemonSet", "agent", "", "nodeSelector: {gpu: a100}, "+cpu("100m"))), ""},
		"a new one with a typo":                {base, lines(workload("DaemonSet", "agent", "", typo+cpu("100m"))), "error NoNodeFits agent:1; warning UnknownLabel agent:1"},
		"a CronJob": {base, lines(object("batch/v1", "CronJob", "report", "spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, "+typo+cpu("1")+"}}}}}")),
			"error NoNodeFits report:1; warning UnknownLabel report:1"},
		"a Pod":                        {base, lines(object("v1", "Pod", "test", "spec: {containers: [{name: c, image: c, resources: {limits: {cpu: 5}}}]}")), "error NoNodeFits test:1"},
		"a kind that is not installed": {base, lines(strings.Replace(workload("Rollout", "canary", "", typo+cpu("1")), "apps/v1", "argoproj.io/v1alpha1", 1)), "error NoNodeFits canary:1; warning UnknownLabel canary:1"},
		"another scheduler":            {base, lines(deployment("cart", 1, "schedulerName: other, "+cpu("1"))), "warning RolloutMayStall cart:1"},
		"a misspelt field":             {base, lines(deployment("cart", 1, "nodeSelecter: {pool: a}, "+cpu("1"))), "UnknownField"},
		"one object twice":             {base, lines(deployment("web", 2, typo+cpu("1")), web), "DuplicateObject"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := ask(t, c.world, c.manifests, check.Query{})
			must(t, err)
			if got := brief(result); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
				for _, f := range result.Rows {
					t.Log(f.Msg)
				}
			}
		})
	}
}

func TestAllAddsWhatTheManifestsWorkloadsHaveAlready(t *testing.T) {
	pending := base.With(st.Workload("Deployment", "stuck", "", typo+cpu("1"), ""), st.Workload("Deployment", "elsewhere", "", typo+cpu("1"), ""))
	result, err := ask(t, pending, lines(deployment("cart", 1, cpu("5")), deployment("stuck", 1, typo+cpu("1"))), check.Query{All: true, Severity: "error"})
	must(t, err)
	if got, want := brief(result), "error NoNodeFits cart:1; error NoNodeFits stuck:2 existing"; got != want {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(result.Workloads, result.Created, result.Changed); got != "2 1 0" {
		t.Errorf("workloads, created and changed are %s", got)
	}
}

const blockStyle = `---
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]
      nodeSelector:
        kubernetes.io/hostname: c
        pool: general
`

func TestAFindingHasTheLineToChangeAndAFix(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"general", "genral", "shop/templates/web.yaml 16 NoNodeFits general"},
		{"replicas: 2", "replicas: 5", "shop/templates/web.yaml 8 NotAllReplicasFit hostname"},
	} {
		result, err := ask(t, base, strings.Replace(blockStyle, c.old, c.new, 1), check.Query{})
		must(t, err)
		f := result.Rows[0]
		at := strings.LastIndexByte(c.want, ' ')
		if got := fmt.Sprint(f.Source, " ", f.Line, " ", f.Code); got != c.want[:at] || len(f.Fixes) == 0 || !strings.Contains(f.Fixes[0].Summary.String(), c.want[at+1:]) {
			t.Errorf("got %s with %v, want %s", got, f.Fixes, c.want)
		}
	}
}

func TestBadManifestsAreRefusedWithTheirLine(t *testing.T) {
	asked := askerOf(t, base)
	for _, c := range []struct{ old, new, want string }{
		{"pool: general", `pool: "{{ .Values.pool }}"`, "x.yaml:16 (shop/templates/web.yaml): Deployment web: this is a template"},
		{"image: app", `image: "{{ .Values.image }}"`, "x.yaml:13 (shop/templates/web.yaml): Deployment web: this is a template"},
		{"name: web", "name: ${NAME}", "x.yaml:5 (shop/templates/web.yaml): Deployment ${NAME}: this is a template"},
		{"name: web", "name: Web", `x.yaml:6 (shop/templates/web.yaml): Deployment Web: "Web" is not a valid name`},
		{"name: web", "labels: {}", "has no metadata.name"},
		{"pool: general", "pool: true", "x.yaml:16 (shop/templates/web.yaml): Deployment web: spec.template.spec.nodeSelector.pool: must be a string"},
		{"pool: general", "pool: a b", "x.yaml:14 (shop/templates/web.yaml): Deployment web: spec.template.spec.nodeSelector: value: \"a b\" is not a valid value"},
		{"pool: general", "pool: general\n      tolerations: [{key: gpu, effect: NoSchedul}]", "x.yaml:17 (shop/templates/web.yaml): Deployment web: spec.template.spec.tolerations: effect"},
		{"pool: general", "pool: general\n      tolerations: [{key: gpu, operator: exists}]", "spec.template.spec.tolerations: operator"},
		{"apps/v1", "extensions/v1beta1", "x.yaml:4 (shop/templates/web.yaml): Deployment web: Kubernetes has no such kind in extensions/v1beta1; it has Deployment in apps/v1"},
		{"kind: Deployment", "kind: Deploymnet", "it has Deployment in apps/v1"},
		{"apps/v1", "apps/v1beta2", "x.yaml:3 (shop/templates/web.yaml): Deployment web: the cluster does not serve apps/v1beta2"},
		{"containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]", "", "it has no containers, as a patch has none"},
		{blockStyle, "\n# nothing\n---\n", "x.yaml holds no Kubernetes object"},
	} {
		if _, err := asked(strings.Replace(blockStyle, c.old, c.new, 1), check.Query{}); !problem.Is(err, problem.BadRequest) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v", c.new, err)
		}
	}
	result, err := asked(strings.Replace(blockStyle, "image: app", `image: app, args: ["{{ .Value }}"]`, 1), check.Query{Severity: "error"})
	if must(t, err); result.Count != 0 {
		t.Errorf("a template in an argument is not Berth's to judge; got %s", brief(result))
	}
}

func TestACheckThatSeesNoNodesIsNoPass(t *testing.T) {
	if _, err := ask(t, running("web", cpu("1"), "a"), blockStyle, check.Query{}); err == nil || !strings.Contains(err.Error(), "nothing was checked") {
		t.Errorf("got %v", err)
	}
}
