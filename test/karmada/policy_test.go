//go:build karmada

package karmada_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/test/harness"
	"berth/test/karmada"
	"berth/test/sandbox"
)

func TestPolicies(t *testing.T) {
	play(t, karmada.Options{},
		scene{"policies are listed with their members and rows", (*stage).listing},
		scene{"a member that does not exist is refused", (*stage).typo},
		scene{"taking a member away needs confirmation, and can be undone", (*stage).takeAway},
		scene{"a toleration opens a tainted member", (*stage).toleration},
		scene{"Karmada deletes exactly what the preview names", (*stage).oracle},
		scene{"a caller who cannot see the members must confirm", (*stage).blindCaller},
		scene{"a copy in a member points to its template", (*stage).memberCopy},
		scene{"a rename survives a repaired and then a deleted old name", (*stage).meddling},
	)
}

func policy(name string) harness.Object {
	return harness.Object{Cluster: "karmada", APIVersion: "policy.karmada.io/v1alpha1", Kind: "propagationpolicy", Namespace: "shop", Name: name}
}

// deletions lists what an impact would delete, as "member Kind name".
func deletions(reply *harness.Response, list string) []string {
	kinds, names, named := column(reply, list, "kind"), column(reply, list, "name"), column(reply, list, "member")
	for i := range named {
		named[i] += " " + kinds[i] + " " + names[i]
	}
	slices.Sort(named)
	return named
}

func (s *stage) listing(t *testing.T) {
	list := s.berth.Get("/k8s/cluster/karmada/karmada/policies").OK(t)
	harness.Same(t, column(list, "rows", "name"), "[checkout, content, reports, search, web, worker, widget-definition]")
	harness.Same(t, column(list, "rows", "members")[:4], `["[amber]", "[amber]", "[birch]", "[amber birch]"]`)

	web := s.berth.Get(policy("web").Path("get_scheduling")).OK(t)
	harness.Same(t, web.At("editable"), "{cluster_affinity: true, cluster_tolerations: true, cluster_weights: true}")
	harness.Same(t, column(web, "sections.cluster_weights", "weight"), `["2", "1"]`)
	harness.Same(t, column(s.berth.Get(policy("search").Path("list_cluster_affinity")).OK(t), "rows", "group"), "[primary, fallback]")
}

func (s *stage) typo(t *testing.T) {
	before := s.kubectl(t, "get", "propagationpolicy/web", "-o", "json")
	for action, body := range map[string]string{
		"add_cluster_affinity":              "{cluster: brich}",
		"add_cluster_affinity?confirm=true": "{cluster: Birch, exclude: true}",
		"add_cluster_weights?dryRun=true":   "{cluster: birc, weight: 1}",
		"preview_scheduling?quick=true":     "{edits: [{verb: add, section: cluster_affinity, rule: {cluster: brich}}]}",
	} {
		s.berth.Post(policy("web").Path(action), body).Refused(t, 422, "Invalid", "cluster: ", `the nearest name is "birch"`)
	}
	if after := s.kubectl(t, "get", "propagationpolicy/web", "-o", "json"); after != before {
		t.Errorf("the policy was written:\n%s", after)
	}
}

func (s *stage) takeAway(t *testing.T) {
	web, birch := policy("web"), s.Members[karmada.Second]
	spec := s.kubectl(t, "get", "propagationpolicy/web", "-o", "jsonpath={.spec}")
	asked := s.berth.Post(web.Path("delete_cluster_affinity"), "{cluster: birch}").Refused(t, 409, "NeedsConfirmation", "birch")
	harness.Same(t, []any{asked.At("lost"), deletions(asked, "deleted")}, "[[birch], [birch ConfigMap web-settings, birch Deployment web]]")

	s.berth.Post(web.Path("delete_cluster_affinity?confirm=true"), "{cluster: birch}").OK(t)
	await(t, birch, "deployment/web", "{.metadata.name}", "")
	harness.Same(t, s.berth.Get(web.Path("list_history")).OK(t).At("rows.0.summary"), "delete cluster_affinity birch")
	s.berth.Post(web.Path("undo_scheduling"), "{}").OK(t)
	await(t, birch, "deployment/web", "{.spec.replicas}", "2")
	await(t, s.ControlPlane, "propagationpolicy/web", "{.spec}", spec)

	// The undo of a widening takes a member away too, on a cluster-scoped policy as on any.
	definition := harness.Object{Cluster: "karmada", APIVersion: web.APIVersion, Kind: "ClusterPropagationPolicy", Name: "widget-definition"}
	asked = s.berth.Post(definition.Path("add_cluster_affinity"), "{cluster: birch, exclude: true}").Refused(t, 409, "NeedsConfirmation")
	harness.Same(t, deletions(asked, "deleted"), "[birch CustomResourceDefinition widgets.example.com]")
	widened := s.berth.Post(policy("reports").Path("delete_cluster_affinity"), "{cluster: amber}").OK(t)
	harness.Same(t, widened.At("sections.cluster_affinity"), "[]")
	await(t, s.member, "deployment/reports", "{.spec.replicas}", "1")
	s.berth.Post(policy("reports").Path("undo_scheduling"), "{}").Refused(t, 409, "NeedsConfirmation", "amber")
}

func (s *stage) toleration(t *testing.T) {
	birch := s.Members[karmada.Second]
	s.patch(t, "cluster/birch", `{"spec": {"taints": [{"key": "reserved", "effect": "NoSchedule"}]}}`)
	s.apply(t, deployment("guest", 1, "placement: {clusterAffinity: {clusterNames: [birch]}}"))
	await(t, s.ControlPlane, "resourcebinding/guest-deployment", "{.status.conditions[0].reason}", "NoClusterFit")
	harness.Same(t, column(s.berth.Post(policy("guest").Path("preview_scheduling"), "{}").OK(t), "warnings", "code"), "[NoMemberFits]")

	const edit = "{edits: [{verb: add, section: cluster_tolerations, rule: {key: reserved, operator: exists}}]}"
	outlook := s.berth.Post(policy("guest").Path("preview_scheduling"), edit).OK(t)
	harness.Same(t, []any{outlook.At("gained"), outlook.At("lost"), outlook.At("needsConfirmation"), outlook.At("warnings")}, "[[birch], [], false, []]")
	s.berth.Post(policy("guest").Path("edit_scheduling"), edit).OK(t)
	await(t, birch, "deployment/guest", "{.spec.replicas}", "1")

	// Without it the policy loses the member, but what is there stays.
	w := s.witness(t)
	asked := s.berth.Post(policy("guest").Path("delete_cluster_tolerations"), "{key: reserved}").Refused(t, 409, "NeedsConfirmation")
	harness.Same(t, []any{asked.At("lost"), asked.At("deleted")}, "[[birch], []]")
	s.berth.Post(policy("guest").Path("delete_cluster_tolerations?confirm=true"), "{key: reserved}").OK(t)
	await(t, s.ControlPlane, "resourcebinding/guest-deployment", "{.spec.placement.clusterTolerations}", "")
	w.sawNothing(t)
	s.patch(t, "cluster/birch", `{"spec": {"taints": null}}`)
}

// oracle makes one edit after another to a policy, and compares each preview with what the scheduler then does.
func (s *stage) oracle(t *testing.T) {
	s.apply(t, deployment("probe", 2, "placement: {}"))
	await(t, s.ControlPlane, "resourcebinding/probe-deployment", "{.spec.clusters[*].replicas}", "2 2")
	for _, c := range []struct{ verb, section, rule, want, warnings string }{
		{"add", "cluster_affinity", "{cluster: amber}", "birch", "[NarrowsPolicy]"},
		{"delete", "cluster_affinity", "{cluster: amber}", "", "[WidensPolicy]"},
		{"add", "cluster_affinity", "{key: tier, operator: NotIn, values: [gold]}", "amber", "[]"},
		{"update", "cluster_affinity", "{key: tier, operator: DoesNotExist}", "birch", "[NoMemberFits]"},
		{"update", "cluster_affinity", "{key: tier, operator: Exists}", "", "[]"},
		{"add", "cluster_affinity", "{key: region, operator: NotIn, values: [north], field: true}", "", "[]"},
		{"add", "cluster_weights", "{cluster: birch, weight: 1}", "amber", "[DividesReplicas]"},
		{"add", "cluster_weights", "{cluster: amber, weight: 3}", "", "[]"},
		{"update", "cluster_weights", "{cluster: amber, weight: 4}", "birch", "[]"},
		{"delete", "cluster_weights", "{cluster: amber}", "amber", "[]"},
		{"delete", "cluster_weights", "{cluster: birch}", "", "[WidensPolicy]"},
	} {
		edit, before := fmt.Sprintf("{edits: [{verb: %s, section: %s, rule: %s}]}", c.verb, c.section, c.rule), s.scheduled(t, "probe")
		outlook := s.berth.Post(policy("probe").Path("preview_scheduling"), edit).OK(t)
		harness.Same(t, column(outlook, "warnings", "code"), c.warnings)
		s.berth.Post(policy("probe").Path("edit_scheduling?confirm=true"), edit).OK(t)
		after := s.scheduled(t, "probe")
		left := slices.DeleteFunc(before, func(member string) bool { return slices.Contains(after, member) })
		if foreseen := strings.Join(column(outlook, "members.deleted", "member"), " "); foreseen != strings.Join(left, " ") || foreseen != c.want {
			t.Errorf("%s: the preview names %q and Karmada left %q; want %q", edit, foreseen, left, c.want)
		}
	}
}

// scheduled returns a Deployment's members, once the scheduler has acted on its policy as it now stands.
func (s *stage) scheduled(t *testing.T, name string) []string {
	t.Helper()
	binding := "resourcebinding/" + name + "-deployment"
	await(t, s.ControlPlane, binding, "{.spec.placement}", s.kubectl(t, "get", "propagationpolicy/"+name, "-o", "jsonpath={.spec.placement}"))
	var state []string
	check(t, sandbox.Await(func() error {
		state = strings.Fields(s.kubectl(t, "get", binding, "-o", "jsonpath={.metadata.generation} {.status.schedulerObservedGeneration} {.spec.clusters[*].name}"))
		// Where no member fits, the scheduler empties the list and observes nothing.
		if len(state) < 2 || state[0] != state[1] && (len(state) > 2 || s.berth.Post(policy(name).Path("preview_scheduling"), "{}").At("keptCount") != 0.0) {
			return fmt.Errorf("%s is not scheduled: %v", name, state)
		}
		return nil
	}))
	return state[2:]
}

func (s *stage) blindCaller(t *testing.T) {
	developer, content := s.berth.As("shop-developer"), policy("content")
	developer.Post(content.Path("add_cluster_tolerations"), "{key: gpu, operator: Exists}").OK(t)
	const edit = "{edits: [{verb: add, section: cluster_affinity, rule: {key: tier, operator: Exists}}]}"
	outlook := developer.Post(content.Path("preview_scheduling"), edit).OK(t)
	harness.Same(t, []any{column(outlook, "warnings", "code"), outlook.At("kept"), outlook.At("needsConfirmation")}, "[[PlacementUnknown], [], true]")
	developer.Post(content.Path("edit_scheduling"), edit).Refused(t, 409, "NeedsConfirmation", "cannot see")
	developer.Post(content.Path("edit_scheduling?confirm=true"), edit).OK(t)
	if listed := developer.Get("/k8s/cluster/karmada/karmada/policies?ns=shop").OK(t); strings.Contains(string(listed.Body), karmada.Second) {
		t.Errorf("a member is named to a caller who may not list them: %s", listed)
	}
}

func (s *stage) memberCopy(t *testing.T) {
	copied := harness.Object{Cluster: karmada.First, APIVersion: "apps/v1", Kind: "deployment", Namespace: "shop", Name: "web"}
	manager := s.berth.Get(copied.Path("get_scheduling")).OK(t)
	harness.Same(t, []any{manager.At("managedBy.tool"), manager.At("managedBy.member"), manager.At("managedBy.template")},
		"[Karmada, amber, {group: apps, version: v1, kind: Deployment, name: web}]")
	tried := s.berth.Post(copied.Path("add_tolerations?dryRun=true"), "{key: gpu, operator: Exists}").OK(t)
	if said := strings.Join(column(tried, "warnings", "msg"), " "); !strings.Contains(said, "the Deployment shop/web in the Karmada control plane") {
		t.Errorf("the edit does not point to the template: %s", said)
	}

	template := copied
	template.Cluster = "karmada"
	s.berth.Post(template.Path("add_tolerations"), "{key: gpu, operator: Exists}").OK(t)
	await(t, s.member, "deployment/web", "{.spec.template.spec.tolerations[0].key}", "gpu")
}

// meddling is what an operator who knows nothing of a paused rename might do about a member that is not Ready.
func (s *stage) meddling(t *testing.T) {
	w := s.witness(t)
	s.rename("{to: cedar, pause: true}").OK(t)
	fence := s.kubectl(t, "get", "cluster/amber", "-o", "jsonpath={.spec.secretRef.name}")
	s.patch(t, "cluster/amber", `{"spec": {"secretRef": {"name": "amber"}}}`)
	s.rename("{to: cedar, pause: true}").OK(t)
	await(t, s.ControlPlane, "cluster/amber", "{.spec.secretRef.name}", fence)

	s.kubectl(t, "delete", "cluster/amber", "--wait=false")
	s.berth.Post(s.renamePath("/rollback"), "{}").Refused(t, 409, "Conflict", "has been deleted")
	s.finish(t, "cedar")
	w.sawNothing(t)
}
