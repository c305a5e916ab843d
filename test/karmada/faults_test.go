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

func TestFaults(t *testing.T) {
	play(t, karmada.Options{},
		scene{"a dry run lists every reason not to start", (*stage).blockers},
		scene{"a pull-mode member is refused", (*stage).pullMember},
		scene{"an unschedulable binding stops it before the fence", (*stage).unschedulable},
		scene{"it is rolled back from every reversible step", (*stage).rollbacks},
		scene{"what comes, goes or changes meanwhile", (*stage).meanwhile},
		scene{"past the point of no return there is no rollback", (*stage).noReturn},
		scene{"other overrides under the new name stop it once", (*stage).otherOverrides},
		scene{"a label lost on the way holds back the release", (*stage).lostLabel},
		scene{"no list is emptied, and the rename ends", (*stage).lastMentions},
	)
}

const (
	onMember = "placement: {clusterAffinity: {clusterNames: [MEMBER]}}"
	evenly   = "placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}"
)

// override marks the pods of a Deployment on the member.
func override(deployment, mark string) string {
	return fmt.Sprintf(`
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: %[1]s, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: %[1]s}]
  overrideRules:
  - targetCluster: {clusterNames: [MEMBER]}
    overriders: {imageOverrider: [{component: Tag, operator: replace, value: %[2]s}]}
`, deployment, mark)
}

func (s *stage) blockerCodes(t *testing.T, client *harness.Client, body string) []string {
	t.Helper()
	codes := column(client.Post(s.renamePath("?dryRun=true"), body).OK(t), "blockers", "code")
	slices.Sort(codes)
	return slices.Compact(codes)
}

func (s *stage) blockers(t *testing.T) {
	s.apply(t, deployment("fragile", 1, onMember+", propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 3600}}}")+`---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: obstacle, namespace: shop, labels: {kustomize.toolkit.fluxcd.io/name: shop}}
spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: none}], placement: {clusterAffinity: {clusterNames: [MEMBER], exclude: [cedar]}}}
---
apiVersion: networking.karmada.io/v1alpha1
kind: MultiClusterService
metadata: {name: obstacle, namespace: shop}
spec: {types: [LoadBalancer], providerClusters: [{name: MEMBER}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: cedar, namespace: karmada-cluster}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: reader}]`)
	await(t, s.member, "deployment/fragile", "{.status.readyReplicas}", "1")
	s.settle(t)
	harness.Same(t, s.blockerCodes(t, s.berth.Client, "{to: cedar}"), "[Failover, GitOps, MultiClusterService, NameInUse, NameTaken]")
	harness.Same(t, s.blockerCodes(t, s.berth.As("reader"), "{to: fir, gitOpsSuspended: true}"), "[Failover, Forbidden, MultiClusterService, WriteRefused]")
	s.rename("{to: cedar}").Refused(t, 409, "Conflict", "first of 5 reasons")
	s.berth.Get(s.renamePath("")).Refused(t, 404, "NotFound")

	s.kubectl(t, "delete", "deployment/fragile", "propagationpolicy/fragile", "propagationpolicy/obstacle", "multiclusterservice/obstacle")
	s.kubectl(t, "delete", "-n", "karmada-cluster", "secret/cedar")
	s.awaitNoBlockers(t)
}

func (s *stage) awaitNoBlockers(t *testing.T) {
	t.Helper()
	s.settle(t)
	check(t, sandbox.Await(func() error {
		if codes := s.blockerCodes(t, s.berth.Client, "{to: cedar}"); len(codes) > 0 {
			return fmt.Errorf("blocked by %v", codes)
		}
		return nil
	}))
}

// pullMember also gives the member a second name, which no agent answers to.
func (s *stage) pullMember(t *testing.T) {
	id := s.kubectl(t, "get", "cluster", s.name, "-o", "jsonpath={.spec.id}")
	s.apply(t, "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: pulled}, spec: {syncMode: Pull, id: "+id+", taints: [{key: idle, effect: NoSchedule}]}}")
	list := s.berth.Get(members).OK(t)
	harness.Same(t, []any{list.At("rows.0.sameAs"), list.At("rows.2.sameAs"), list.At("rows.2.mode"), list.At("rows.2.ready"), list.At("rows.2.taints.0.key")}, "[[pulled], [amber], Pull, false, idle]")
	s.berth.Post(members+"/pulled/rename?confirm=true", "{to: cedar}").Refused(t, 422, "Unsupported", "pull-mode", "docs/karmada.md")
	s.rename("{to: cedar}").Refused(t, 409, "Conflict", "the same cluster")
	s.kubectl(t, "delete", "cluster/pulled")
}

func (s *stage) unschedulable(t *testing.T) {
	const scheduled = `{.status.conditions[?(@.type=="Scheduled")].status}`
	w := s.witness(t)
	s.stopAt(t, "freeze")
	s.kubectl(t, "scale", "deployment/worker", "--replicas=5000")
	await(t, s.ControlPlane, "resourcebinding/worker-deployment", scheduled, "False")
	s.rename("{to: cedar}").Refused(t, 409, "Conflict", "cannot schedule Deployment shop/worker", "rolled back")
	await(t, s.ControlPlane, "cluster/"+s.name, "{.spec.secretRef.name}", s.name)
	s.rollBack(t)

	harness.Same(t, s.blockerCodes(t, s.berth.Client, "{to: cedar}"), "[Unschedulable]")
	if seen := w.seen(t); len(seen) > 0 {
		t.Errorf("the members were touched: %v", seen)
	}
	// Back at five there is nothing to schedule, and Karmada leaves the condition as it is until it is asked.
	s.kubectl(t, "scale", "deployment/worker", "--replicas=5")
	s.apply(t, `{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: worker},
  spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: shop, name: worker}]}}`)
	await(t, s.ControlPlane, "resourcebinding/worker-deployment", scheduled, "True")
}

func (s *stage) rollBack(t *testing.T) {
	t.Helper()
	harness.Same(t, s.berth.Post(s.renamePath("/rollback"), "{}").OK(t).At("state"), "rolledBack")
	s.forgotten(t, "cedar")
}

func (s *stage) rollbacks(t *testing.T) {
	w := s.witness(t)
	for _, step := range []string{"addName", "copySecrets", "fence", "create"} {
		s.stopAt(t, step)
		s.rollBack(t)
		s.awaitNoBlockers(t)
	}

	paused := s.rename("{to: cedar, pause: true}").OK(t)
	harness.Same(t, []any{paused.At("state"), paused.At("canRollBack"), s.berth.Get(members).At("rows.0.renaming.to")}, "[stopped, true, cedar]")
	await(t, s.member, "namespace/shop", `{.metadata.annotations.work\.karmada\.io/namespace}`, "karmada-es-cedar")
	s.placeWhileFenced(t, "interim")

	// A rollback resumes like a rename, and cannot be turned round again.
	s.gate.once("unfence", true, func() {})
	s.berth.Post(s.renamePath("/rollback"), "{}").Refused(t, 403, "Forbidden", "rollback stopped")
	s.rename("{to: cedar}").Refused(t, 409, "Conflict", "rollback")
	s.rollBack(t)
	await(t, s.member, "deployment/interim", "{.spec.replicas}", "2")
	w.sawNothing(t, "interim")
}

// placeWhileFenced adds four replicas to be shared evenly, which all go to the other member for now.
func (s *stage) placeWhileFenced(t *testing.T, name string) {
	t.Helper()
	await(t, s.ControlPlane, "cluster/"+s.name, "{.spec.taints[*].key}", "cluster.karmada.io/not-ready")
	s.apply(t, deployment(name, 4, evenly))
	await(t, s.Members[karmada.Second], "deployment/"+name, "{.spec.replicas}", "4")
}

// meanwhile begins the rename that the remaining scenes carry through, one fault at a time.
func (s *stage) meanwhile(t *testing.T) {
	s.apply(t, strings.Join([]string{
		deployment("doomed", 1, onMember), deployment("patched", 1, onMember), deployment("marked", 1, onMember), override("marked", "first"),
		deployment("held", 1, onMember), deployment("both", 1, "placement: {}"), deployment("theirs", 1, onMember),
		deployment("zoned", 1, "placement: {clusterAffinity: {labelSelector: {matchExpressions: [{key: tier, operator: In, values: [gold]}]}}}"),
	}, "---"))
	for _, name := range []string{"doomed", "patched", "marked", "held", "both", "theirs", "zoned"} {
		await(t, s.member, "deployment/"+name, "{.status.readyReplicas}", "1")
	}
	s.patch(t, "propagationpolicy/held", `{"spec": {"suspension": {"dispatchingOnClusters": {"clusterNames": ["amber"]}}}}`)
	await(t, s.ControlPlane, "resourcebinding/held-deployment", "{.spec.suspension.dispatchingOnClusters.clusterNames[0]}", "amber")
	s.kubectl(t, "set", "image", "deployment/held", "app=app:withheld")
	s.watcher = s.witness(t)
	s.patch(t, "resourcebinding/theirs-deployment", `{"spec": {"suspension": {"scheduling": true}}}`)
	s.rename("{to: cedar, pause: true}").OK(t)

	s.placeWhileFenced(t, "newcomer")
	s.kubectl(t, "delete", "deployment/doomed")
	s.patch(t, "configmap/prices", `{"data": {"tea": "4"}}`)
	s.apply(t, override("patched", "late"))
	// A label that the new name has not been given, and a policy that comes to need it.
	s.kubectl(t, "label", "cluster", s.name, "zone=north")
	s.patch(t, "propagationpolicy/zoned", `{"spec": {"placement": {"clusterAffinity": {"labelSelector": {"matchLabels": {"zone": "north"}}}}}}`)
	await(t, s.ControlPlane, "resourcebinding/doomed-deployment", "{.metadata.name}", "")

	s.stopAt(t, "verify")
	await(t, s.member, "configmap/prices", "{.data.tea}", "4")
	await(t, s.member, "deployment/patched", "{..image}", "app:late")
	await(t, s.ControlPlane, "cluster/cedar", "{.metadata.labels.zone}", "north")
}

func (s *stage) noReturn(t *testing.T) {
	harness.Same(t, s.berth.Get(s.renamePath("")).OK(t).At("canRollBack"), "false")
	s.berth.Post(s.renamePath("/rollback"), "{}").Refused(t, 409, "Conflict", "point of no return")
}

func (s *stage) otherOverrides(t *testing.T) {
	s.apply(t, strings.ReplaceAll(override("marked", "second"), "MEMBER", "cedar"))
	await(t, s.member, "deployment/marked", "{..image}", "app:second")
	stopped := s.rename("{to: cedar}").Refused(t, 409, "Conflict", "Deployment shop/marked gets other overrides")
	harness.Same(t, stopped.At("state"), "stopped")
	await(t, s.ControlPlane, "cluster/"+s.name, "{.metadata.deletionTimestamp}", "")
	s.stopAt(t, "release")
}

func (s *stage) lostLabel(t *testing.T) {
	s.kubectl(t, "label", "cluster", "cedar", "zone-")
	s.rename("{to: cedar}").Refused(t, 409, "Conflict", "would delete Deployment shop/zoned", "zone=north")
	s.kubectl(t, "label", "cluster", "cedar", "zone=north")
}

func (s *stage) lastMentions(t *testing.T) {
	s.apply(t, override("both", "here-only")+`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: latecomer}
rules:
- {apiGroups: [cluster.karmada.io], resources: [clusters], resourceNames: [MEMBER], verbs: [get]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [MEMBER], verbs: [get]}`)
	done := s.finish(t, "cedar")
	warnings := column(done, "warnings", "code")
	slices.Sort(warnings)
	harness.Same(t, warnings, "[DispatchSuspended, Leftover, OverridesDiffer]")
	harness.Same(t, s.berth.Get(members+"/amber/rename").OK(t).At("warnings.2.code"), fmt.Sprint(done.At("warnings.2.code")))

	await(t, s.ControlPlane, "clusterrole/latecomer", "{.rules[*].resourceNames[*]}", "cedar amber")
	await(t, s.member, "deployment/both", "{..image}", "app:here-only")
	await(t, s.member, "deployment/newcomer", "{.spec.replicas}", "2")
	await(t, s.ControlPlane, "resourcebinding/theirs-deployment", "{.spec.suspension.scheduling} {.spec.clusters[*].name}", "true cedar")
	s.patch(t, "resourcebinding/theirs-deployment", `{"spec": {"suspension": null}}`)
	if seen := strings.Join(s.watcher.seen(t), "\n"); strings.Contains(seen, " held") {
		t.Errorf("what was withheld from the member has reached it:\n%s", seen)
	}
	s.patch(t, "propagationpolicy/held", `{"spec": {"suspension": null}}`)
	await(t, s.member, "deployment/held", "{..image}", "app:withheld")
	// Neither the leftover nor the other member's copy of both was touched.
	s.watcher.sawNothing(t, "held", "newcomer", "patched", "marked", "prices", "amber Deployment both", "amber ReplicaSet both", "amber Pod both")
	for _, event := range s.watcher.seen(t) {
		if strings.HasPrefix(event, "DELETED") && !strings.Contains(event, " Pod ") {
			t.Error(event)
		}
	}
}
