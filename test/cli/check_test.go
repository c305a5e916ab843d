package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"berth/test/chart"
	"berth/test/harness"
)

// withChart puts helm on the PATH, and the chart in the shell's folder.
func (s *shell) withChart() *shell {
	s.Helper()
	helm, err := chart.HelmDir()
	must(s.T, err)
	for i, variable := range s.env {
		if strings.HasPrefix(variable, "PATH=") {
			s.env[i] += ":" + helm
		}
	}
	must(s.T, os.CopyFS(filepath.Join(s.home, "chart"), os.DirFS("testdata/chart")))
	return s
}

func (s *shell) write(name, text string) {
	s.Helper()
	must(s.T, os.WriteFile(filepath.Join(s.home, name), []byte(text), 0o600))
}

// validSARIF holds a log against the format's schema. The library validates what it has read, so that must be all of it.
func validSARIF(t *testing.T, text string) any {
	t.Helper()
	report, err := sarif.FromString(text)
	must(t, err)
	// It would write these optional fields back empty, which the schema refuses.
	run := report.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
	must(t, report.Validate())
	again, err := json.Marshal(report)
	must(t, err)
	var written, read any
	must(t, json.Unmarshal([]byte(text), &written))
	must(t, json.Unmarshal(again, &read))
	if lost := firstLost(written, read, ""); lost != "" {
		t.Errorf("SARIF has no %s", lost)
	}
	return written
}

func firstLost(written, read any, path string) string {
	switch written := written.(type) {
	case map[string]any:
		for key, value := range written {
			fields, _ := read.(map[string]any)
			if lost := firstLost(value, fields[key], path+"."+key); lost != "" {
				return lost
			}
		}
	case []any:
		for i, value := range written {
			if elements, _ := read.([]any); i >= len(elements) {
				return path
			} else if lost := firstLost(value, elements[i], fmt.Sprint(path, ".", i)); lost != "" {
				return lost
			}
		}
	default:
		if written != read {
			return path
		}
	}
	return ""
}

func TestTheRecipeOfTheManualGoesFromAChartToAFailedCheck(t *testing.T) {
	s := newShell(t, "shop").withChart()
	page, err := os.ReadFile("../../docs/ci.md")
	must(t, err)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	for i, name := range []string{"account.sh", "live.sh", "snapshot.sh"} {
		s.write(name, blocks[i][1])
	}
	s.run(0, "bash -e account.sh")
	s.write("values-production.yaml", "pool: general\n")
	s.run(0, "helm template shop ./chart | kubectl apply -n shop -f -")
	s.awaitRollout("web")
	s.run(0, `cp $KUBECONFIG ci && kubectl --kubeconfig ci config set-credentials ci --token "$(kubectl create token berth-check -n default)" &&
		kubectl --kubeconfig ci config set-context --current --user ci`)
	s.run(1, "KUBECONFIG=ci kubectl auth can-i patch deployments -n shop")

	s.run(0, "KUBECONFIG=ci bash -e live.sh").prints("No new error", "create 0 and change 0 of their 5 workloads")
	s.run(0, "KUBECONFIG=ci bash -e snapshot.sh")
	s.write("values-production.yaml", "pool: genral\n")
	shown := regexp.MustCompile("(?s)```console\n\\$ ([^\n]*)\n(.*?)```").FindStringSubmatch(string(page))
	s.run(1, shown[1]).prints(strings.Join(strings.Fields(shown[2]), " "))
	s.run(1, "KUBECONFIG=ci bash -e live.sh").prints("(shop/templates/web.yaml): error NoNodeFits: deployment/web in shop")
	s.run(1, "KUBECONFIG=ci bash -e snapshot.sh")
	result := harness.At(validSARIF(t, s.run(0, "cat berth.sarif").stdout), "runs.0.results.0")
	harness.Same(t, harness.At(result, "ruleId"), "NoNodeFits")
	line := harness.At(result, "locations.0.physicalLocation.region.startLine")
	s.run(0, fmt.Sprintf("sed -n %vp rendered.yaml", line)).prints("pool: genral")
	s.stored("deploy/web", "spec.template.spec.nodeSelector", "{pool: general}")

	piped := validSARIF(t, s.run(1, "berth check -f - -n shop -o sarif < rendered.yaml").stdout)
	harness.Same(t, harness.At(piped, "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri"), "shop/templates/web.yaml")
	s.run(0, "kubectl apply -n shop -f rendered.yaml")
	harness.Same(t, harness.At(validSARIF(t, s.run(1, "berth audit -n shop -o sarif").stdout), "runs.0.results.0.ruleId"), "NoNodeFits")
}

func TestManifestsAsTheyWereAppliedChangeNothing(t *testing.T) {
	for i, install := range []string{
		"helm template shop ./chart | kubectl apply -n $NS -f -",
		"helm template shop ./chart | kubectl apply --server-side -n $NS -f -",
		"helm install shop ./chart -n $NS --server-side=false",
	} {
		t.Run(install, func(t *testing.T) {
			s := newShell(t, fmt.Sprint("applied-", i)).withChart()
			s.run(0, install+" && kubectl -n $NS scale deploy/web --replicas 2 && kubectl -n $NS rollout restart deploy/web")
			s.run(0, "berth edit deploy/web -n $NS --tolerate gpu --yes")
			s.awaitRollout("web")
			s.run(0, "helm template shop ./chart > same.yaml && berth snapshot > cluster.yaml")
			for _, way := range []string{"", "--berth $URL", "--from cluster.yaml"} {
				s.run(0, "berth check -f same.yaml -n $NS "+way).prints("create 0 and change 0 of their 5")
				s.run(0, "helm template shop ./chart --set tag=2 | berth check -f - -n $NS "+way).prints("create 0 and change 1 of")
				// Only Berth's toleration, which no apply removes, lets the pods onto that pool, and only the live count makes them two.
				s.run(1, "helm template shop ./chart --set pool=gpu | berth check -f - -n $NS --fail-on warning "+way).prints("SingleNode", "its 2 pods").omits("NoNodeFits")
			}
		})
	}
}

func TestACheckFindsWhatAnAuditFindsOnceTheManifestsAreApplied(t *testing.T) {
	s := newShell(t, "foretold")
	apart := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}]}}"
	deployment := func(name string, replicas int, image, spec string) string {
		return fmt.Sprintf("---\n"+`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: %[3]s}], %s}}}}`+"\n", name, replicas, image, spec)
	}
	s.write("before.yaml", deployment("bumped", 2, "one", fmt.Sprintf(apart, "bumped"))+deployment("covered", 1, "one", ""))
	s.run(0, "kubectl apply -n $NS -f before.yaml")
	s.awaitRollout("bumped")
	s.awaitRollout("covered")
	s.write("after.yaml", deployment("bumped", 2, "two", fmt.Sprintf(apart, "bumped"))+deployment("many", 3, "one", fmt.Sprintf(apart, "many"))+
		deployment("tight", 2, "one", fmt.Sprintf(apart, "tight"))+deployment("ranked", 1, "one", "priorityClassName: absent")+deployment("fine", 1, "one", "")+
		"---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: covered}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: covered}}}}")
	brief := func(r result) (all []string) {
		rows, _ := r.at("rows").([]any)
		for _, row := range rows {
			all = append(all, fmt.Sprint(harness.At(row, "severity"), " ", harness.At(row, "code"), " ", harness.At(row, "name")))
		}
		return all
	}
	const want = "[error PodRejected ranked, error NotAllReplicasFit many, error RolloutStalls bumped, error NextRolloutStalls tight, warning BudgetBlocksDrain covered]"
	harness.Same(t, brief(s.run(1, "berth check -f after.yaml -n $NS -o json")), want)
	s.run(0, "kubectl apply -n $NS -f after.yaml")
	s.awaitRollout("tight")
	s.awaitRollout("fine")
	harness.Same(t, brief(s.run(1, "berth audit -n $NS -o json")), want)
	s.run(0, "berth check -f after.yaml -n $NS").prints("No new error")
	s.run(1, "berth check -f after.yaml -n $NS --all").prints("4 errors, 1 warning")
}

func TestACheckThatCannotBeMadeIsStatus2(t *testing.T) {
	s := newShell(t, "unchecked").withChart()
	s.run(0, "helm template shop ./chart > good.yaml && kubectl create rolebinding viewer -n $NS --clusterrole view --user viewer")
	s.write("broken.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n bad: x\n")
	for line, want := range map[string]string{
		"berth check":                                 "name the manifests with -f",
		"true | berth check -f -":                     "<stdin> holds no Kubernetes object",
		"berth check -f absent.yaml":                  "absent.yaml",
		"berth check -f good.yaml -f broken.yaml":     "broken.yaml:4: this is not valid YAML",
		"berth check -f chart/templates":              "chart/templates/web.yaml:15: this is a template that has not been rendered",
		"berth check -f good.yaml -n $NS --as viewer": "nothing was checked, because the nodes cannot be seen",
		"berth check -f good.yaml --from good.yaml":   "nothing was checked, because the nodes cannot be seen",
		"berth check -f good.yaml --fail-on often":    "must be one of",
		"berth check -f - --from - < good.yaml":       "cannot both read standard input",
	} {
		s.run(2, line).complains(want).omits("No new error")
	}
	s.run(0, `printf '\357\273\277' > windows.yaml && sed 's/$/\r/' good.yaml >> windows.yaml && berth check -f windows.yaml -n $NS`).prints("create 5")
	raw, err := os.ReadFile(filepath.Join(s.home, "windows.yaml"))
	must(t, err)
	harness.Same(t, server.Do("POST", "/k8s/cluster/sandbox/check?ns=unchecked", string(raw)).OK(t).At("created"), "5")
}
