package plugins

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

// judgements gives all that a framework says of each node.
func judgements(t *testing.T, f *Framework) []string {
	fit, rejected, err := f.Diagnose(t.Context())
	lines := []string{fmt.Sprint(err, state.Names(f.Eligible(), 1000), state.Names(fit, 1000), f.Score(t.Context(), fit))}
	for _, r := range rejected {
		lines = append(lines, fmt.Sprint(r.Plugin, r.Reason.Message.String(), state.Names(r.Nodes, 1000)))
	}
	for _, find := range []func(among, full state.Bitset){f.FindFull, f.FindUnpreemptible} {
		full := f.cycle.snapshot.NodeSet()
		find(f.EligibleSet(), full)
		lines = append(lines, fmt.Sprint(state.Names(f.cycle.snapshot.NodesIn(full), 1000)))
	}
	return lines
}

// rebuilt shares no slot and no memory with a snapshot.
func rebuilt(snapshot *state.Snapshot) *state.Snapshot {
	fresh := state.NewSnapshot()
	for _, n := range slices.Backward(snapshot.Nodes()) {
		fresh.SetNode(n.Node)
	}
	for p := range snapshot.Pods() {
		fresh.SetPod(p)
	}
	fresh.Objects = snapshot.Objects
	return fresh
}

func changeNode(t *testing.T, r *rapid.T, snapshot *state.Snapshot, name string) {
	spec := rapid.SampledFrom([]string{"remove", "remove", "", "unschedulable: true", "taints: [{key: gpu, effect: NoSchedule}]", softTaint}).Draw(r, "change")
	if spec == "remove" {
		snapshot.RemoveNode(name)
		return
	}
	node := st.Node(t, name, rapid.SampledFrom([]string{"", "zone: z0", "zone: z3"}).Draw(r, "labels"), spec)
	if n := snapshot.NodeInfo(name); n != nil && n.Node != nil && rapid.Bool().Draw(r, "keeps its labels") {
		node.Labels = n.Object.Labels
	}
	snapshot.SetNode(state.NewNode(node))
}

// moveAndCheck holds Try, Version and CountedNodes against what a move does to the verdicts of each framework.
func moveAndCheck(r *rapid.T, handle *Handle, frameworks []*Framework, at placement, delta int) {
	verdicts := func(f *Framework) []*state.NodeInfo { return state.Where(f.Eligible(), f.Fits) }
	elsewhere := func(nodes []*state.NodeInfo) []*state.NodeInfo {
		return state.Where(nodes, func(n *state.NodeInfo) bool { return n != at.node })
	}
	for _, f := range frameworks {
		before := verdicts(f)
		if delta < 0 {
			_, closed := f.RejectedDomain(at.node)
			f.Try(at.pod, at.node, -1)
			tried := verdicts(f)
			if counted, _ := f.CountedNodes(); closed && slices.Contains(tried, at.node) && (counted == nil || !counted.Has(at.node)) {
				r.Fatal("a pod opens a domain from a node that is not counted")
			}
			f.Try(at.pod, at.node, 1)
			defer func() {
				if !slices.Equal(tried, verdicts(f)) {
					r.Fatal("Try and Update differ")
				}
			}()
		}
		version := f.Version()
		defer func() {
			if f.Version() == version && !slices.Equal(elsewhere(before), elsewhere(verdicts(f))) {
				r.Fatal("the verdict on another node has changed, and the version has not")
			}
		}()
	}
	handle.Update(at.pod, at.node, delta)
}

func TestFrameworksOfAForkThatHearOfMovesJudgeAsFreshOnes(t *testing.T) {
	shapes := append(scoredShapes(t),
		st.Pod(t, "a", "nodeSelector: {zone: z0}, "+st.Spread(corev1.LabelHostname, "a")), st.Pod(t, "b", "priority: 5, tolerations: [{operator: Exists}], "+st.CPU("3")),
		st.Pod(t, "b", st.Mounting("exclusive")), st.Pod(t, "a", st.Mounting("local")), st.Pod(t, "a", ebs("one")), st.Pod(t, "b", ebs("two")))
	claims := map[string]state.Claim{
		"data":      {NodeAffinity: new(state.AllOf(state.In("zone", "z0", "z3")))},
		"exclusive": {ReadWriteOncePod: true},
		"local":     {NodeAffinity: new(state.AllOf(state.In(corev1.LabelHostname, st.NodeName(1), st.NodeName(70))))},
	}
	// Each case forks one of these, and so meets what earlier cases have had it remember.
	clusters := []*state.Snapshot{st.Zones(t, 4), st.Zones(t, 63), st.Zones(t, 266)}
	rapid.Check(t, func(r *rapid.T) {
		shape, podName := rapid.SampledFrom(shapes), rapid.Map(rapid.IntRange(0, 11), func(i int) string { return fmt.Sprint("pod", i) })
		nodeName := rapid.Map(rapid.SampledFrom([]int{0, 1, 2, 3, 70, 200}), st.NodeName)
		before := rapid.SampledFrom(clusters).Draw(r, "cluster").With(state.Objects{Storage: state.Storage{
			StorageObjects: oneDiskEach{}, Claim: func(_, name string) (state.Claim, bool) { return claims[name], true },
		}})
		for range 8 {
			before.SetPod(st.Running(shape.Draw(r, "shape"), podName.Draw(r, "pod"), nodeName.Draw(r, "node")))
		}
		for range rapid.IntRange(0, 3).Draw(r, "changes") {
			changeNode(t, r, before, nodeName.Draw(r, "node"))
		}
		handle, after, frameworks := NewHandle(before), before.Fork(), map[int]*Framework{}
		for range 12 {
			name, delta := podName.Draw(r, "pod"), -1
			p := after.Pod("ns", name)
			if after.RemovePod("ns", name); p == nil {
				p, delta = st.Running(shape.Draw(r, "shape"), name, nodeName.Draw(r, "node")), 1
				after.SetPod(p)
			}
			if n := before.NodeOf(p); n != nil {
				moveAndCheck(r, handle, slices.Collect(maps.Values(frameworks)), placement{p, n}, delta)
			}
			if at := rapid.IntRange(0, 3*len(shapes)).Draw(r, "framework"); at < len(shapes) {
				frameworks[at], _ = handle.NewFramework(t.Context(), state.NewPod(shapes[at]), false)
				if rapid.Bool().Draw(r, "used at once") {
					judgements(t, frameworks[at])
				}
			}
		}
		fresh := rebuilt(after)
		for _, at := range slices.Sorted(maps.Keys(frameworks)) {
			want, _ := NewFramework(t.Context(), fresh, frameworks[at].Pod(), false)
			if diff := gocmp.Diff(judgements(t, want), judgements(t, frameworks[at])); diff != "" {
				r.Fatalf("shape %d (-fresh +moved):\n%s", at, diff)
			}
		}
	})
}

func TestAPodWhoseNodeIsGoneHoldsNoClaim(t *testing.T) {
	devices, volumes := (&filterCase{setup: withClaims(allocated("shared", "a2", "holder"))}).snapshot(t), (&filterCase{}).snapshot(t)
	volumes.Objects.Claim = func(_, _ string) (state.Claim, bool) { return state.Claim{ReadWriteOncePod: true}, true }
	for spec, snapshot := range map[string]*state.Snapshot{sharesClaim: devices, st.Mounting("data"): volumes} {
		snapshot.SetPod(st.Running(st.Pod(t, "shop", spec), "holder", "a2"))
		if f := prepare(t, snapshot, spec); f.Fits(snapshot.NodeInfo("a1")) {
			t.Errorf("a1 fits while a2 has the claim of %s", spec)
		}
		if snapshot.RemoveNode("a2"); !prepare(t, snapshot, spec).Fits(snapshot.NodeInfo("a1")) {
			t.Errorf("a1 does not fit once a2 is gone, with %s", spec)
		}
	}
}

func TestAPodThatMountsAClaimTwiceIsOneUserOfIt(t *testing.T) {
	snapshot := (&filterCase{claim: state.Claim{ReadWriteOncePod: true}, others: map[string]string{"a1": st.Mounting("data", "data")}}).snapshot(t)
	f, n := prepare(t, snapshot, st.Mounting("data")), snapshot.NodeInfo("a1")
	if f.Update(snapshot.Pod("ns", "on-a1"), n, -1); !f.Fits(n) {
		t.Error("the claim is in use once its pod has gone")
	}
	if f.Update(f.Pod(), n, 1); f.Fits(n) {
		t.Error("the claim is free once another pod has come")
	}
}
