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

func TestRename(t *testing.T) {
	play(t, karmada.Options{Patient: true},
		scene{"the control plane and its members are recognised", (*stage).recognition},
		scene{"a dry run lists what names the member and writes nothing", (*stage).dryRun},
		scene{"bad requests are refused", (*stage).badRequests},
		scene{"a rename touches nothing that runs", (*stage).plainRename},
		scene{"Berth is killed after each step in turn", (*stage).killedRename},
		scene{"joining again under a new name does recreate everything", (*stage).joinAgain},
	)
}

func (s *stage) recognition(t *testing.T) {
	clusters := s.berth.Get("/k8s/clusters").OK(t)
	harness.Same(t, column(clusters, "rows", "name"), "[amber, birch, karmada, second-door]")
	harness.Same(t, column(clusters, "rows", "karmada"), `["false", "false", "true", "false"]`)
	harness.Same(t, column(clusters, "rows", "sameAs"), `["[]", "[second-door]", "[]", "[birch]"]`)

	list := s.berth.Get(members).OK(t)
	harness.Same(t, column(list, "rows", "id"), fmt.Sprintf("[%q, %q]", clusters.At("rows.0.id"), clusters.At("rows.1.id")))
	harness.Same(t, []any{list.At("rows.0.name"), list.At("rows.0.mode"), list.At("rows.0.ready"), list.At("rows.1.contexts")}, "[amber, Push, true, [birch, second-door]]")
	harness.Same(t, column(list, "rows.1.placed", "name"), "[reports, web, web-settings, worker, widgets.example.com]")
	harness.Same(t, []any{list.At("rows.1.placed.1.replicas"), list.At("rows.1.placed.1.policy.name")}, "[2, web]")
	capped := s.berth.Get(members + "?limit=1").OK(t)
	harness.Same(t, []any{capped.At("rows.1.placedCount"), column(capped, "rows.1.placed", "name")}, "[5, [reports]]")

	s.berth.Get("/k8s/cluster/amber/karmada/members").Refused(t, 404, "KindNotFound", "not a Karmada control plane")
	s.berth.As("nobody").Get(members).Refused(t, 403, "Forbidden")
}

func (s *stage) dryRun(t *testing.T) {
	plan := s.berth.Post(s.renamePath("?dryRun=true"), "{to: ' cedar '}").OK(t)
	harness.Same(t, []any{plan.At("state"), plan.At("to"), plan.At("blockers")}, "[planned, cedar, []]")
	kinds, names := column(plan, "mentions", "kind"), column(plan, "mentions", "name")
	var mentioned []string
	for i, kind := range kinds {
		if kind != "Work" && !strings.HasSuffix(kind, "Binding") {
			mentioned = append(mentioned, kind+" "+names[i])
		}
	}
	slices.Sort(mentioned)
	harness.Same(t, mentioned, `[Cluster amber, ClusterPropagationPolicy widget-definition, ClusterRole shop-proxy, FederatedResourceQuota budget,
  Namespace karmada-es-amber, OverridePolicy local-registry, PropagationPolicy content, PropagationPolicy reports, PropagationPolicy search,
  PropagationPolicy web, Secret amber, Secret amber-impersonator]`)
	if !slices.Contains(names, "web-settings-configmap") || !slices.Contains(kinds, "Work") {
		t.Errorf("the dependency's binding or the Works are missing from %v", names)
	}
	check(t, absent(t.Context(), s.ControlPlane, "cedar", strings.NewReplacer()))
}

func (s *stage) badRequests(t *testing.T) {
	for _, to := range []string{"''", "Cedar", "cedar.example", s.name, strings.Repeat("c", 49)} {
		s.rename("{to: "+to+"}").Refused(t, 422, "Invalid", "to: ")
	}
	s.rename("{name: cedar}").Refused(t, 400, "BadRequest", "name")
	s.rename("{to: birch}").Refused(t, 409, "Conflict", "a member named birch already")
	s.berth.Post(members+"/ambre/rename?confirm=true", "{to: cedar}").Refused(t, 404, "NotFound", `"amber"`)
	s.berth.Get(s.renamePath("")).Refused(t, 404, "NotFound")
	s.berth.Post(s.renamePath("/rollback"), "{}").Refused(t, 404, "NotFound")
	s.berth.As("nobody").Post(s.renamePath("?confirm=true"), "{to: cedar}").Refused(t, 403, "Forbidden")
	if asked := s.berth.Post(s.renamePath(""), "{to: cedar}").Refused(t, 409, "NeedsConfirmation"); len(column(asked, "mentions", "name")) == 0 {
		t.Errorf("the refusal does not hold the plan: %s", asked)
	}

	readOnly := s.startBerth(t, "--read-only")
	defer readOnly.Stop()
	readOnly.Post(s.renamePath("?confirm=true"), "{to: cedar}").Refused(t, 403, "Forbidden", "read-only")
	readOnly.Post(s.renamePath("/rollback"), "{}").Refused(t, 403, "Forbidden", "read-only")
	readOnly.Post(s.renamePath("?dryRun=true"), "{to: cedar}").OK(t)
	check(t, absent(t.Context(), s.ControlPlane, "cedar", strings.NewReplacer()))
}

func (s *stage) plainRename(t *testing.T) {
	replica := s.startBerth(t)
	defer replica.Stop()
	w, path := s.witness(t), s.renamePath("")
	outcome := make(chan *harness.Response, 1)
	go func() { outcome <- s.berth.As("root", "system:masters").Post(path+"?confirm=true", "{to: cedar}") }()

	// Another replica shows the steps, and runs no second rename.
	check(t, sandbox.Await(func() error {
		if status := replica.Get(path); status.At("state") != "running" || status.At("steps.1.state") != "done" {
			return fmt.Errorf("not under way: %s", status)
		}
		return nil
	}))
	replica.Post(path+"?confirm=true", "{to: cedar}").Refused(t, 409, "Conflict", "running")
	replica.Post(path+"?confirm=true", "{to: other}").Refused(t, 409, "Conflict", "unfinished")
	replica.Post(members+"/birch/rename?confirm=true", "{to: other}").Refused(t, 409, "Conflict", "unfinished")

	done := (<-outcome).OK(t)
	harness.Same(t, []any{done.At("state"), done.At("warnings"), slices.Compact(column(done, "steps", "state"))}, "[done, [], [done]]")
	harness.Same(t, replica.Get(path).OK(t).At("state"), "done")
	s.finish(t, "cedar") // a request whose answer was lost can be repeated
	s.intact(t, w, karmada.First)
	if log := s.berth.Log(); !strings.Contains(log, `"user":"root"`) || !strings.Contains(log, `"after":{"metadata.name":"cedar"},"outcome":"done"`) {
		t.Errorf("the rename is not in the audit log:\n%s", log)
	}
}

// intact checks all that a rename promises.
func (s *stage) intact(t *testing.T, w *witness, formerName string) {
	t.Helper()
	s.forgotten(t, formerName)
	w.sawNothing(t)
	list := s.berth.Get(members).OK(t)
	harness.Same(t, []any{column(list, "rows", "ready"), column(list, "rows", "taints")}, `[["true", "true"], ["[]", "[]"]]`)
	harness.Same(t, strings.Contains(s.kubectl(t, "get", "resourcebindings,clusterresourcebindings", "-o", "json"), "scheduling.berth/"), "false")

	release := "after-" + strings.ToUpper(formerName)
	s.kubectl(t, "set", "image", "deployment/web", "web=registry.example.com/shop/web:"+release)
	s.patch(t, "configmap/prices", `{"data": {"tea": "`+release+`"}}`)
	s.patch(t, "widget/banner", `{"spec": {"text": "`+release+`"}}`)
	await(t, s.member, "deployment/web", "{.spec.replicas} {..image}", "4 mirror.example.com/shop/web:"+release)
	await(t, s.Members[karmada.Second], "deployment/web", "{.spec.replicas} {..image}", "2 registry.example.com/shop/web:"+release)
	await(t, s.member, "configmap/prices", "{.data.tea}", release)
	await(t, s.member, "widget/banner", "{.spec.text}", release)
}

// killedRename kills Berth when a step is done and not yet recorded, so that every step is also repeated.
func (s *stage) killedRename(t *testing.T) {
	w, from := s.witness(t), s.name
	steps := column(s.berth.Post(s.renamePath("?dryRun=true"), "{to: dahlia}").OK(t), "steps", "name")
	for i, next := range append(steps[1:], closing) {
		s.gate.once(next, false, s.berth.Kill)
		if reply := s.rename("{to: dahlia}"); reply.Code != 0 {
			t.Fatalf("Berth was not killed after %s: %s", steps[i], reply)
		}
		s.berth.Stop()
		s.berth = s.startBerth(t)
		if states := column(s.berth.Get(s.renamePath("")).OK(t), "steps", "state"); slices.IndexFunc(states, func(state string) bool { return state != "done" }) != i {
			t.Fatalf("after a kill in %s the steps are %v", steps[i], states)
		}
	}
	s.finish(t, "dahlia")
	s.intact(t, w, from)
}

// joinAgain is the control: it shows that the witness sees the harm that a rename has to avoid.
func (s *stage) joinAgain(t *testing.T) {
	w := s.witness(t)
	s.patch(t, "cluster/"+s.name, `{"spec": {"id": "another"}}`)
	check(t, s.Join(t.Context(), "elder", s.member))
	s.patch(t, "propagationpolicy/content", `{"spec": {"placement": {"clusterAffinity": {"clusterNames": ["elder"]}}}}`)
	s.kubectl(t, "patch", "propagationpolicy/web", "--type=json", "-p", `[
		{"op": "replace", "path": "/spec/placement/clusterAffinity/clusterNames/0", "value": "elder"},
		{"op": "replace", "path": "/spec/placement/replicaScheduling/weightPreference/staticWeightList/0/targetCluster/clusterNames/0", "value": "elder"}]`)
	check(t, sandbox.Await(func() error {
		seen := w.seen(t)
		for _, object := range []string{"Deployment web", "ConfigMap prices", "Widget banner"} {
			if !slices.Contains(seen, "DELETED amber "+object) || !slices.Contains(seen, "ADDED amber "+object) {
				return fmt.Errorf("%s was not recreated", object)
			}
		}
		return nil
	}))
}
