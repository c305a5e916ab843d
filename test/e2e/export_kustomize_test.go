package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth/test/harness"
)

// webManifest is a Deployment with these fields in its metadata, its spec and its pod spec.
func webManifest(metadata, spec, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {%s}, spec: {selector: {matchLabels: {app: web}}, template: %s, %s}}\n",
		metadata, podTemplate("web", podSpec), spec)
}

func TestKustomizeBuildsAFirstSpreadRuleAndACountOverAQuotedPercentage(t *testing.T) {
	t.Parallel()
	w := still(t)
	const spread = "{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}"
	for _, c := range []struct{ edit, path, want string }{
		{"{verb: add, section: topology_spread, rule: " + spread + "}", "spec.template.spec.topologySpreadConstraints", "[" + spread + "]"},
		{"{verb: update, section: rollout, rule: {key: maxSurge, value: 2}}", "spec.strategy.rollingUpdate.maxSurge", "2"},
	} {
		manifest := webManifest("name: web, namespace: "+w.namespace(t), `strategy: {rollingUpdate: {maxSurge: "25%"}}`, "")
		web, git := w.create(t, manifest), w.repository(t)
		exported := w.berth.Post("/k8s/bulk/export", "{format: kustomize, "+targetsOf(web)+", edits: ["+c.edit+"]}").OK(t)
		harness.Same(t, pluck(exported, "files", "name"), "[sandbox/unmanaged/kustomization.yaml]")
		git.write("berth/sandbox/unmanaged/kustomization.yaml", fmt.Sprint(exported.At("files.0.content")))
		built, err := git.kustomize(manifest, "", asComponent)
		must(t, err)
		harness.Same(t, harness.At(web.admitted(built), c.path), c.want)
	}
}

func TestKustomizePatchesTheOneObjectOrFails(t *testing.T) {
	t.Parallel()
	w := still(t)
	const (
		rules  = "nodeSelector: {a: x}, affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}}"
		scaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}"
	)
	namespace, git := w.namespace(t), w.repository(t)
	web := func(metadata string) string {
		return webManifest(strings.ReplaceAll(metadata, "NS", namespace), "", rules) + "---\n"
	}
	git.unpack(w.berth.Client, "{format: kustomize, "+targetsOf(w.create(t, web("name: prod-web, namespace: NS")))+
		", edits: [{verb: delete, section: node_selector, rule: {key: a}}, {verb: delete, section: pod_affinity, rule: {topologyKey: a}}]}")

	for _, c := range []struct{ name, manifests, overlay, want string }{
		{"an overlay with a prefix", web("name: web") + web("name: web-2") + scaler, "namePrefix: prod-, " + asTransformers, "[/prod-web, scales prod-web]"},
		{"that name in another namespace too", web("name: prod-web, namespace: NS") + web("name: prod-web, namespace: other"), asComponent, "[" + namespace + "/prod-web]"},
		{"a component, which runs before the prefix", web("name: web"), "namePrefix: prod-, " + asComponent, "nothing selected by"},
		{"another name", web("name: prod-web-2"), asTransformers, "nothing selected by"},
		{"another namespace", web("name: prod-web, namespace: other"), asComponent, "nothing selected by"},
		{"the name that another object had", web("name: prod-web"), "namePrefix: old-, " + asTransformers, "/metadata/name failed"},
		{"two that may be meant", web("name: prod-web, namespace: NS") + web("name: prod-web"), asComponent, "multiple matches"},
		{"an affinity that has gained a rule", strings.Replace(web("name: prod-web"), "affinity: {", "affinity: {podAntiAffinity: {a: b}, ", 1), asComponent, "podAntiAffinity failed"},
		{"a selector that has gained a key", strings.Replace(web("name: prod-web"), "{a: x}", "{a: x, b: x}", 1), asComponent, "nodeSelector failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			built, err := git.kustomize(c.manifests, "", c.overlay)
			if !strings.HasPrefix(c.want, "[") {
				textHolds(t, fmt.Sprint(err), c.want)
				return
			}
			must(t, err)
			var got []string
			for text := range strings.SplitSeq(built, "---\n") {
				var object struct {
					Metadata struct{ Name, Namespace string }
				}
				must(t, yaml.Unmarshal([]byte(text), &object))
				if _, target, scales := strings.Cut(text, "kind: Deployment\n    name: "); scales {
					got = append(got, "scales "+strings.TrimSpace(target))
				} else if !strings.Contains(text, "nodeSelector") && !strings.Contains(text, "affinity") {
					got = append(got, object.Metadata.Namespace+"/"+object.Metadata.Name)
				}
			}
			harness.Same(t, got, c.want)
		})
	}
}

func TestKustomizePatchesOneBaseInTwoNamespaces(t *testing.T) {
	t.Parallel()
	w := still(t)
	git, namespaces := w.repository(t), []string{w.namespace(t), w.namespace(t)}
	var apps []*object
	for _, namespace := range namespaces {
		apps = append(apps, w.create(t, webManifest("name: web, namespace: "+namespace, "", "tolerations: [{key: "+namespace+"}]")))
		git.write(namespace+"/kustomization.yaml", "{resources: [../base], namespace: "+namespace+"}")
	}
	git.unpack(w.berth.Client, "{format: kustomize, "+targetsOf(apps...)+", "+tolerateSpot+"}")
	git.write("base/web.yaml", webManifest("name: web", "", ""), "base/kustomization.yaml", "resources: [web.yaml]",
		"kustomization.yaml", "{resources: "+jsonText(t, namespaces)+", "+asComponent+"}")
	built, err := w.cluster.Kubectl(t.Context(), "kustomize", git.dir)
	must(t, err)
	for _, text := range strings.Split(built, "---\n") {
		var object any
		must(t, yaml.Unmarshal([]byte(text), &object))
		harness.Same(t, harness.At(object, "spec.template.spec.tolerations"), fmt.Sprintf("[{key: %s}, {key: spot, operator: Exists}]", harness.At(object, "metadata.namespace")))
	}
}

func TestAnExportRefusesAListOfTemplatesInAnotherOrder(t *testing.T) {
	t.Parallel()
	w := still(t)
	troupe, git := w.custom(t, "export.example.com/v1 Troupe", "acts: [{name: a, template: POD}, {name: b, template: POD}]"), w.repository(t)
	for _, format := range []string{"kubectl", "kustomize"} {
		git.unpack(w.berth.Client, "{format: "+format+", "+targetsOf(troupe)+", edits: [{verb: add, section: tolerations, template: a, rule: {key: spot}}]}")
	}
	swapped := jsonText(t, map[string]any{"acts": []any{troupe.stored("spec.acts.1"), troupe.stored("spec.acts.0")}})
	_, err := git.kustomize("{apiVersion: export.example.com/v1, kind: Troupe, metadata: {name: "+troupe.Name+"}, spec: "+swapped+"}", "", asComponent)
	textHolds(t, fmt.Sprint(err), "/spec/acts/0/name failed")

	troupe.patch("{spec: " + swapped + "}")
	if git.run("sandbox/unmanaged.sh", w.cluster.Kubeconfig) == nil {
		t.Error("the script succeeded")
	}
	troupe.holds("spec", swapped)
}

func TestKustomizeKeepsWhatGitHasBesideAPodSpecThatComesOrGoes(t *testing.T) {
	t.Parallel()
	w := still(t)
	const made = "override: {statefulSet: {spec: {template: {spec: {containers: [], nodeSelector: {a: x}}}}}}"
	for _, c := range []struct{ live, verb, inGit, want string }{
		{"replicas: 1", "add", strings.Replace(made, "[]", "[{name: sidecar}]", 1), "/containers failed"},
		{made, "delete", strings.Replace(made, "[]", "[{name: sidecar}]", 1), "/containers failed"},
		{made, "delete", strings.Replace(made, "{statefulSet", "{service: {}, statefulSet", 1), "/spec/override failed"},
	} {
		rabbit, git := w.custom(t, "rabbitmq.com/v1beta1 RabbitmqCluster", c.live), w.repository(t)
		git.unpack(w.berth.Client, "{format: kustomize, "+targetsOf(rabbit)+", edits: [{verb: "+c.verb+", section: node_selector, rule: {key: a, value: x}}]}")
		_, err := git.kustomize("{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: "+rabbit.Name+"}, spec: {"+c.inGit+"}}", "", asComponent)
		textHolds(t, fmt.Sprint(err), c.want)
	}
}
