package e2e

import (
	"net/http"
	"testing"

	"berth/test/harness"
)

const whatIf = "/k8s/cluster/sandbox/whatif"

// shop has two nodes, and on the first a Deployment under a budget that allows nothing, and one that is held there.
func shop(t *testing.T) *fleet {
	f := newFleet(t)
	f.node("old", "labels: {"+f.ns+": old}")
	f.running(2, "Deployment", "web", "replicas: 2", "")
	f.running(1, "Deployment", "held", "replicas: 1", "nodeSelector: {"+f.ns+": old}")
	f.create(t, "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: strict, namespace: "+f.ns+"}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}")
	f.node("new", "labels: {"+f.ns+": new}")
	return f
}

func verdicts(reply *harness.Response) []any {
	return []any{reply.At("rows.0.name"), reply.At("rows.0.verdict"), reply.At("rows.1.name"), reply.At("rows.1.verdict")}
}

func TestAWhatIfSaysWhatGoesDownAndItsFixWorks(t *testing.T) {
	f := shop(t)
	drain := "{action: drain, nodes: [" + f.ns + ".old]}"
	becomes(t, func() []any { return verdicts(f.berth.Post(whatIf, drain)) }, []any{"held", "down", "web", "blocked"})
	reply := f.berth.Post(whatIf, drain).OK(t)
	harness.Same(t, reply.At("command"), "kubectl --context=sandbox drain "+f.ns+".old --timeout=10m")
	harness.Same(t, []any{reply.At("rows.0.group"), reply.At("rows.0.version"), reply.At("rows.0.kind")}, "[apps, v1, Deployment]")

	second := f.berth.Post(whatIf+"?page=2&perPage=1", drain).OK(t)
	harness.Same(t, []any{second.At("count"), second.At("rows.0.name"), second.At("rows.1")}, "[2, web, null]")
	each := f.berth.Post(whatIf, "{action: lose, each: "+f.ns+"}").OK(t)
	harness.Same(t, []any{each.At("groups.0.value"), each.At("groups.0.verdict"), each.At("groups.1.value"), each.At("groups.1.safe")}, "[old, down, new, true]")

	held := harness.Object{Cluster: "sandbox", APIVersion: "apps/v1", Kind: "Deployment", Namespace: f.ns, Name: "held"}
	f.berth.Post(held.Path("edit_scheduling"), asJSON(t, map[string]any{"edits": reply.At("rows.0.fixes.0.edits")})).OK(t)
	becomes(t, func() any {
		return f.berth.Post(whatIf, "{action: lose, selector: "+f.ns+"=old}").At("verdict")
	}, any("recovers"))
}

func TestAWhatIfNamesNothingThatTheCallerMayNotList(t *testing.T) {
	f := shop(t)
	operator, developer := unique("operator"), unique("developer")
	f.bindRules(t, "", "User", operator, listNodes)
	f.bindRules(t, "", "User", developer, listNodes)
	f.bindRules(t, f.ns, "User", developer, `{apiGroups: [apps], resources: [deployments], verbs: [list]}`)
	drain := "{action: drain, nodes: [" + f.ns + ".old]}"

	becomes(t, func() []any { return verdicts(f.berth.As(developer).Post(whatIf, drain)) }, []any{"held", "down", "web", "blocked"})
	holdsNone(t, f.berth.As(developer).Post(whatIf, drain), "strict", "web-", "held-")

	becomes(t, func() int { return f.berth.As(operator).Post(whatIf, drain).Code }, http.StatusOK)
	reply := f.berth.As(operator).Post(whatIf, drain)
	harness.Same(t, []any{reply.At("verdict"), reply.At("count"), reply.At("hidden"), reply.At("warnings.0.code")}, "[down, 0, 2, WorkloadsHidden]")
	holdsNone(t, reply, "strict", "web", "held")
	holdsNone(t, f.berth.As(operator).Post(whatIf, "{action: drain, each: "+f.ns+"}").OK(t), "strict", "web", "held")
	f.berth.As(unique("nobody")).Post(whatIf, "{action: drain, selector: "+f.ns+"=olt}").Refused(t, http.StatusForbidden, "Forbidden")
}
