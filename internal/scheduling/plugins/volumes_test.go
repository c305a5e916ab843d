package plugins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"berth/internal/kinds"
	"berth/internal/scheduling/plugins"
	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
	"berth/internal/source"
	"berth/internal/source/sourcetest"
)

var catalogue = sync.OnceValues(func() (*kinds.Catalogue, error) { return kinds.Load() })

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func node(name, zone string) string {
	return st.Document("v1", "Node", fmt.Sprintf("name: %s, labels: {kubernetes.io/hostname: %[1]s, zone: %s}", name, zone), "status: {allocatable: {cpu: 4, pods: 110}}")
}

func runningOnA1(spec string) string {
	return st.Document("v1", "Pod", "name: p", "spec: {nodeName: a1, containers: [{name: main}], "+spec+"}")
}

// storageCluster has the nodes a1 and a2 in the zone a, b1 in the zone b, and some objects.
func storageCluster(t *testing.T, objects string) *state.Snapshot {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cluster.yaml")
	must(t, os.WriteFile(path, []byte(node("a1", "a")+node("a2", "a")+node("b1", "b")+objects), 0o600))
	known, err := catalogue()
	must(t, err)
	files, err := sourcetest.ReadFiles(known, path)
	must(t, err)
	snapshot, err := files.Snapshot(t.Context(), "")
	must(t, err)
	snapshot.Objects.Storage = source.StorageIn(t.Context(), files, "default")
	return snapshot
}

func incoming(t *testing.T, spec string) *state.Pod {
	pod := st.Pod(t, "shop", spec)
	pod.Namespace = "default"
	return state.NewPod(pod)
}

func framework(t *testing.T, snapshot *state.Snapshot, spec string) *plugins.Framework {
	t.Helper()
	f, err := plugins.NewFramework(t.Context(), snapshot, incoming(t, spec), false)
	must(t, err)
	return f
}

// verdict names the nodes that fit, and gives each rejection as "Plugin: message".
func verdict(t *testing.T, f *plugins.Framework) (fit, why string) {
	t.Helper()
	nodes, rejections, err := f.Diagnose(t.Context())
	must(t, err)
	for _, r := range rejections {
		why += r.Plugin + ": " + r.Reason.Message.String() + "\n"
	}
	return strings.Join(state.Names(nodes, len(nodes)), " "), why
}

func wantFit(t *testing.T, f *plugins.Framework, when, want string) {
	t.Helper()
	if fit, why := verdict(t, f); fit != want {
		t.Errorf("%s, %q fit, want %q\n%s", when, fit, want, why)
	}
}

type volumeCase struct {
	name, objects, pod string
	// fit names nodes, why is part of a rejection, and doubt is part of what is uncertain, which is otherwise nothing.
	fit, why, doubt string
}

func runVolumeCases(t *testing.T, cases []volumeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := framework(t, storageCluster(t, c.objects), c.pod)
			if fit, why := verdict(t, f); fit != c.fit || !strings.Contains(why, c.why) {
				t.Errorf("%q fit, want %q and a rejection with %q\n%s", fit, c.fit, c.why, why)
			}
			if doubts := f.Uncertain(); !strings.Contains(fmt.Sprint(doubts), c.doubt) || c.doubt == "" && len(doubts) > 0 {
				t.Errorf("uncertain of %v, want %q", doubts, c.doubt)
			}
		})
	}
}

const everywhere = "a1 a2 b1"

var (
	data       = st.Mounting("data")
	fastClaim  = st.Claim("data", st.ClaimSpec("fast", "10Gi"))
	localClaim = st.StaticClass("local") + st.Claim("data", st.ClaimSpec("local", "10Gi"))
	zonal      = st.CSINode("a1", "topologyKeys: [zone]") + st.CSINode("a2", "topologyKeys: [zone]") + st.CSINode("b1", "topologyKeys: [zone]")
	tracked    = st.Class("fast", "") + st.CSIDriver("storageCapacity: true")
)

func immediate(fields string) string {
	return strings.Replace(st.Class("fast", fields), "WaitForFirstConsumer", "Immediate", 1)
}

func asDefault(class, created string) string {
	return strings.Replace(class, "metadata: {", "metadata: {creationTimestamp: "+created+"-01-01T00:00:00Z, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}, ", 1)
}

func capacity(name, fields string) string {
	return st.Document("storage.k8s.io/v1", "CSIStorageCapacity", "name: "+name+", namespace: driver", "storageClassName: fast, "+fields)
}

func TestClaimsThatWaitForTheirPod(t *testing.T) {
	selected := strings.Replace(fastClaim, "metadata: {", "metadata: {annotations: {volume.kubernetes.io/selected-node: a2}, ", 1)
	const inA, inB = "nodeTopology: {matchLabels: {zone: a}}, ", "nodeTopology: {matchLabels: {zone: b}}, "
	runVolumeCases(t, []volumeCase{
		{name: "any node", objects: st.Class("fast", "") + fastClaim, pod: data, fit: everywhere},
		{name: "allowed topologies", objects: st.Class("fast", st.OnlyIn("b")) + fastClaim, pod: data, fit: "b1", why: "VolumeBinding: the storage class fast of claim data makes volumes only in zone=b"},
		{name: "a selected node", objects: st.Class("fast", "") + selected, pod: data, fit: "a2", why: "being made for another node"},
		{name: "a selected node that the class rules out", objects: st.Class("fast", st.OnlyIn("b")) + selected, pod: data, why: "only in zone=b"},
		{name: "a class that does not exist", objects: st.Class("other", "") + fastClaim, pod: data, why: "claim data asks for the storage class fast, which does not exist"},
		{name: "no class", objects: st.Class("other", "") + st.Claim("data", st.ClaimSpec("", "1Gi")), pod: data, why: "has no storage class"},
		{name: "immediate binding", objects: immediate("") + fastClaim, pod: data, why: "not bound to a volume yet"},
		{name: "unknown classes", objects: fastClaim, pod: data, fit: everywhere, doubt: "cannot read"},
		{name: "unknown claims", pod: data, fit: everywhere, doubt: "cannot read"},
		{name: "unknown volumes", objects: st.Claim("data", "volumeName: elsewhere"), pod: data, fit: everywhere, doubt: "cannot read"},
		{name: "capacity", objects: tracked + fastClaim + capacity("a", inA+"capacity: 9Gi") + capacity("b", inB+"capacity: 10Gi"), pod: data, fit: "b1", why: "too little capacity"},
		{name: "the largest volume counts first", objects: tracked + fastClaim + capacity("a", inA+"capacity: 1Ti, maximumVolumeSize: 1Gi"), pod: data, why: "too little capacity"},
		{name: "capacity with no topology", objects: tracked + fastClaim + capacity("a", "capacity: 1Ti"), pod: data, why: "too little capacity"},
		{name: "capacity of a driver that does not report it", objects: st.Class("fast", "") + fastClaim + capacity("a", inA+"capacity: 1Gi"), pod: data, fit: everywhere},
		{
			name: "capacity is not summed", objects: tracked + fastClaim + st.Claim("logs", st.ClaimSpec("fast", "10Gi")) + capacity("b", inB+"capacity: 10Gi"),
			pod: st.Mounting("data", "logs"), fit: "b1", doubt: "has the capacity for every replica",
		},
		{name: "a pod that names its node", objects: st.Class("fast", "") + fastClaim, pod: "nodeName: a1, " + data, fit: "a1", doubt: "the node that the pod names"},
		{
			name: "a node without the driver", objects: st.Disk("data") + st.CSINode("a1", "") + st.Document("storage.k8s.io/v1", "CSINode", "name: b1", ""),
			pod: data, fit: everywhere, doubt: "does not run the CSI driver",
		},
	})
}

func TestStaticVolumes(t *testing.T) {
	onA1, two := st.LocalVolume("one", "a1", "10Gi", ""), localClaim+st.Claim("logs", st.ClaimSpec("local", "1Gi"))
	const reserved = "claimRef: {namespace: default, name: data}"
	// Only the smaller volume suits the claim, and the ephemeral volume takes that if it comes first.
	contested := st.StaticClass("local") + st.Claim("data", st.ClaimSpec("local", "1Gi")+", selector: {matchLabels: {id: two}}") + onA1 + st.LocalVolume("two", "a1", "1Gi", "")
	scratch := "{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {" + st.ClaimSpec("local", "1Gi") + "}}}}"
	runVolumeCases(t, []volumeCase{
		{name: "one free volume", objects: localClaim + onA1, pod: data, fit: "a1", why: "no free volume that suits claim data"},
		{name: "none", objects: localClaim, pod: data, why: "no free volume"},
		{name: "too small", objects: localClaim + st.LocalVolume("one", "a1", "9Gi", ""), pod: data},
		{name: "another mode", objects: localClaim + st.LocalVolume("one", "a1", "10Gi", "volumeMode: Block"), pod: data},
		{name: "other access modes", objects: localClaim + strings.Replace(onA1, "ReadWriteOnce", "ReadOnlyMany", 1), pod: data},
		{name: "bound to another claim", objects: localClaim + onA1 + st.Claim("other", "volumeName: one"), pod: data},
		{name: "reserved for another claim", objects: localClaim + st.LocalVolume("one", "a1", "10Gi", "claimRef: {namespace: far, name: data}"), pod: data},
		{name: "reserved for this claim", objects: localClaim + onA1 + st.LocalVolume("two", "b1", "20Gi", reserved), pod: data, fit: "b1"},
		{
			name: "a selector", objects: st.StaticClass("local") + st.Claim("data", st.ClaimSpec("local", "1Gi")+", selector: {matchLabels: {id: two}}") + onA1 + st.LocalVolume("two", "b1", "1Gi", ""),
			pod: data, fit: "b1",
		},
		{name: "two claims and one volume", objects: two + onA1, pod: st.Mounting("data", "logs"), why: "claim data"},
		{name: "two claims and two volumes", objects: two + onA1 + st.LocalVolume("two", "a1", "1Gi", "") + st.LocalVolume("three", "b1", "1Ti", ""), pod: st.Mounting("data", "logs"), fit: "a1"},
		{name: "an equal ephemeral volume after the claim", objects: contested, pod: strings.Replace(data, "]", scratch+"]", 1), fit: "a1"},
		{name: "and before it", objects: contested, pod: strings.Replace(data, "[", "["+scratch+", ", 1), why: "no free volume that suits claim data"},
		{name: "one claim mounted twice", objects: localClaim + onA1, pod: st.Mounting("data", "data"), fit: "a1"},
		{name: "outside the topologies of a class that provisions", objects: st.Class("local", st.OnlyIn("b")) + st.Claim("data", st.ClaimSpec("local", "1Gi")) + onA1, pod: data, fit: "a1 b1"},
	})
}

func TestClaimsThatAreYetToBeMade(t *testing.T) {
	fast, classless := st.Ephemeral(st.ClaimSpec("fast", "1Gi")), st.Ephemeral("accessModes: [ReadWriteOnce]")
	runVolumeCases(t, []volumeCase{
		{name: "its class", objects: st.Class("fast", st.OnlyIn("b")), pod: fast, fit: "b1"},
		{name: "a class that does not exist", objects: st.Class("other", ""), pod: fast, why: "claim scratch asks for the storage class fast"},
		{
			name: "the newest default class", pod: classless, fit: "b1",
			objects: asDefault(st.Class("ancient", st.OnlyIn("a")), "2020") + asDefault(st.Class("new", st.OnlyIn("b")), "2024") + asDefault(st.Class("old", st.OnlyIn("a")), "2021"),
		},
		{name: "no default class", objects: st.Class("fast", ""), pod: classless, why: "has no storage class"},
		{name: "an empty class is not the default", objects: asDefault(st.Class("fast", ""), "2020"), pod: st.Ephemeral(st.ClaimSpec("", "1Gi")), why: "has no storage class"},
		{name: "a static volume needs no class object", objects: st.Class("other", "") + st.LocalVolume("one", "a1", "1Gi", ""), pod: st.Ephemeral(st.ClaimSpec("local", "1Gi")), fit: "a1"},
		{name: "immediate, with no topology", objects: immediate(""), pod: fast, fit: everywhere},
		{name: "immediate, in one zone", objects: immediate(st.OnlyIn("a")) + zonal, pod: fast, fit: "a1 a2"},
		{name: "immediate, in any zone", objects: immediate("") + zonal, pod: fast, fit: everywhere, doubt: "where claim scratch gets its volume"},
	})
}

func template(t *testing.T, class string) *corev1.PersistentVolumeClaimTemplate {
	return st.Parse[corev1.PersistentVolumeClaimTemplate](t, "spec: {"+st.ClaimSpec(class, "1Gi")+"}")
}

func TestAnImmediateClaimIsUncertainOnlyWhereItsPlaceMatters(t *testing.T) {
	for spec, uncertain := range map[string]bool{
		st.CPU("1"): false, st.CPU("3"): true, "nodeSelector: {zone: a}": true, st.AntiAffinity("zone", "shop"): true,
	} {
		f := framework(t, storageCluster(t, immediate("")+zonal), spec)
		f.Volumes().MountOwn("data-shop-0", template(t, "fast"))
		f.Volumes().MountOwn("data-shop-1", template(t, "fast"))
		if doubts := f.Uncertain(); len(doubts) > 0 != uncertain {
			t.Errorf("with %s, uncertain of %v", spec, doubts)
		}
	}
}

func TestAttachLimits(t *testing.T) {
	one, disks := st.CSINode("a1", "allocatable: {count: 1}"), st.Disk("data")+st.Disk("other")
	full := one + disks + runningOnA1(st.Mounting("other"))
	const past = "NodeVolumeLimits: the pod's volumes would take the node past its limit"
	runVolumeCases(t, []volumeCase{
		{name: "room for one", objects: one + disks, pod: data, fit: everywhere},
		{name: "and not for two", objects: one + disks, pod: st.Mounting("data", "other"), fit: "a2 b1", why: past},
		{name: "at the limit", objects: full, pod: data, fit: "a2 b1", why: past},
		{name: "a volume that is there already", objects: full + st.Attachment("other", "a1"), pod: st.Mounting("other"), fit: everywhere},
		{name: "a leftover attachment", objects: one + disks + st.Attachment("other", "a1"), pod: data, fit: "a2 b1", why: past},
		{name: "a pod's attachment counts once", objects: strings.Replace(full, "count: 1", "count: 2", 1) + st.Attachment("other", "a1"), pod: data, fit: everywhere},
		{name: "another driver", objects: full + st.Claim("nfs", "volumeName: nfs") + st.Volume("nfs", "csi: {driver: nfs, volumeHandle: x}"), pod: st.Mounting("nfs"), fit: everywhere},
		{name: "an unbound claim", objects: full + st.Class("fast", "") + st.Claim("new", st.ClaimSpec("fast", "1Gi")), pod: st.Mounting("new"), fit: "a2 b1", why: past},
		{name: "an ephemeral volume", objects: full + st.Class("fast", ""), pod: st.Ephemeral(st.ClaimSpec("fast", "1Gi")), fit: "a2 b1", why: past},
		{name: "another pod's ephemeral volume", objects: one + disks + st.Disk("p-scratch") + runningOnA1(st.Ephemeral("")), pod: data, fit: "a2 b1", why: past},
		{
			name: "a migrated volume", pod: st.Mounting("old"), fit: "a2 b1", why: past,
			objects: strings.Replace(one, "disk", "ebs.csi.aws.com", 1) + st.Claim("old", "volumeName: old") + st.Volume("old", "awsElasticBlockStore: {volumeID: x}") +
				runningOnA1("volumes: [{name: v, awsElasticBlockStore: {volumeID: other}}]"),
		},
		{name: "a driver that must run", objects: one + disks + st.CSIDriver("preventPodSchedulingIfMissing: true"), pod: data, fit: "a1", why: "does not run on the node"},
	})
}

func TestInlineDisks(t *testing.T) {
	var cases []volumeCase
	for _, c := range []struct {
		ours, theirs string
		conflict     bool
	}{
		{"awsElasticBlockStore: {volumeID: x, readOnly: true}", "awsElasticBlockStore: {volumeID: x, readOnly: true}", true},
		{"awsElasticBlockStore: {volumeID: x}", "awsElasticBlockStore: {volumeID: z}", false},
		{"gcePersistentDisk: {pdName: x}", "gcePersistentDisk: {pdName: x, readOnly: true}", true},
		{"gcePersistentDisk: {pdName: x, readOnly: true}", "gcePersistentDisk: {pdName: x, readOnly: true}", false},
		{"iscsi: {iqn: x, lun: 1}", "iscsi: {iqn: x, lun: 2}", true},
		{"rbd: {monitors: [l, m], image: x}", "rbd: {monitors: [m], image: x}", true},
		{"rbd: {monitors: [l], image: x}", "rbd: {monitors: [m], image: x}", false},
	} {
		one := volumeCase{
			name: c.ours, objects: runningOnA1("volumes: [{name: theirs, " + c.theirs + "}]"), pod: "volumes: [{name: ours, " + c.ours + "}]",
			fit: everywhere, doubt: "where the disk of volume ours can be attached",
		}
		if c.conflict {
			one.fit, one.why = "a2 b1", "VolumeRestrictions: another pod on the node has the disk of volume ours"
		}
		cases = append(cases, one)
	}
	runVolumeCases(t, cases)
}

func TestSingleNode(t *testing.T) {
	bound := func(spec string) string { return st.Claim("data", "volumeName: v") + st.Volume("v", spec) }
	const once, csi = "accessModes: [ReadWriteOnce], ", "csi: {driver: disk, volumeHandle: v}"
	for objects, want := range map[string]bool{
		bound(once + csi): true,
		bound(once+csi) + st.CSIDriver("attachRequired: false"):                                     false,
		bound("accessModes: [ReadWriteOnce, ReadOnlyMany], " + csi):                                 false,
		bound("accessModes: [ReadWriteOncePod], " + csi):                                            true,
		bound(once + "awsElasticBlockStore: {volumeID: v}"):                                         true,
		bound(once + "iscsi: {iqn: v}"):                                                             true,
		bound(once + "nfs: {server: s, path: /}"):                                                   false,
		bound(once + "hostPath: {path: /}"):                                                         false,
		st.Class("fast", "") + fastClaim:                                                            true,
		strings.Replace(st.Class("fast", ""), "disk", "rancher.io/local-path", 1) + fastClaim:       false,
		localClaim + st.LocalVolume("one", "a1", "10Gi", ""):                                        false,
		localClaim + st.Volume("v", once+"storageClassName: local, capacity: {storage: 1Ti}, "+csi): true,
	} {
		snapshot := storageCluster(t, objects)
		handle := plugins.NewHandle(snapshot)
		f, err := handle.NewFramework(t.Context(), incoming(t, data), false)
		must(t, err)
		f.Volumes().Bind(snapshot.NodeInfo("a1"))
		if got := handle.Claim("default", "data").SingleNode; got != want {
			t.Errorf("SingleNode is %v for\n%s", got, objects)
		}
	}
}

func TestABoundClaimHoldsLaterReplicas(t *testing.T) {
	for _, c := range []struct{ name, objects, pod, after string }{
		{"by the driver's topology", st.Class("fast", "") + fastClaim + zonal, data, "a1 a2"},
		{"by the class's", st.Class("fast", st.OnlyIn("a, b")) + fastClaim, data, "a1 a2"},
		{"by none", st.Class("fast", "") + fastClaim, data, everywhere},
		{"by a directory", strings.Replace(st.Class("fast", ""), "disk", "rancher.io/local-path", 1) + fastClaim, data, "a1"},
		{"by a static volume", localClaim + st.LocalVolume("one", "a1", "10Gi", "") + st.LocalVolume("two", "b1", "10Gi", ""), data, "a1"},
		{"an ephemeral claim holds none", st.Class("fast", "") + zonal, st.Ephemeral(st.ClaimSpec("fast", "1Gi")), everywhere},
		{"but uses its volume up", localClaim + st.LocalVolume("one", "a1", "1Gi", "") + st.LocalVolume("two", "b1", "1Gi", ""), st.Ephemeral(st.ClaimSpec("local", "1Gi")), "b1"},
	} {
		snapshot := storageCluster(t, c.objects)
		handle := plugins.NewHandle(snapshot)
		f, err := handle.NewFramework(t.Context(), incoming(t, c.pod), false)
		must(t, err)
		sibling, err := handle.NewFramework(t.Context(), incoming(t, c.pod), false)
		must(t, err)
		before, _ := verdict(t, f)
		bindings, undo := f.Volumes().Bind(snapshot.NodeInfo("a1"))
		wantFit(t, f, c.name, c.after)
		sibling.Volumes().Use(sibling.Volumes().Shared)
		wantFit(t, sibling, c.name+", for another pod", c.after)

		later := snapshot.Fork()
		for _, binding := range bindings {
			later.SetBinding(binding)
		}
		wantFit(t, framework(t, later, c.pod), c.name+", in a later question", c.after)
		undo()
		wantFit(t, f, c.name+", taken back", before)
		wantFit(t, framework(t, snapshot, c.pod), c.name+", in the first snapshot", before)
	}
}

func TestAnAttachmentGoesWithItsPodButNotInAPreemption(t *testing.T) {
	snapshot := storageCluster(t, st.CSINode("a1", "allocatable: {count: 1}")+st.Disk("data")+st.Disk("other")+st.Attachment("other", "a1")+runningOnA1(st.Mounting("other")))
	f, p, a1 := framework(t, snapshot, data), snapshot.Pod("default", "p"), snapshot.NodeInfo("a1")
	wantFit(t, f, "at first", "a2 b1")
	f.Update(p, a1, -1)
	wantFit(t, f, "with the pod gone", everywhere)
	if !f.Volumes().BeforeDetach(func() { wantFit(t, f, "until its volume is detached", "a2 b1") }) {
		t.Error("the attachment is not said to matter")
	}
	f.Update(p, a1, 1)
	if f.Volumes().BeforeDetach(func() { wantFit(t, f, "with nothing to detach", "a2 b1") }) {
		t.Error("an attachment in use is said to matter")
	}
	f.Volumes().Preempting(func() {
		f.Update(p, a1, -1)
		wantFit(t, f, "with the pod as a victim", "a2 b1")
		f.Update(p, a1, 1)
	})
	wantFit(t, f, "with the pod back", "a2 b1")
}

func TestANodeAtItsLimitSuitsTheReplicaThatIsOnIt(t *testing.T) {
	snapshot := storageCluster(t, st.CSINode("a1", "allocatable: {count: 1}")+st.Disk("data-0")+st.Disk("data-1")+runningOnA1(st.Mounting("data-1")))
	f := framework(t, snapshot, "")
	first, second := []plugins.Mount{f.Volumes().MountOwn("data-0", nil)}, []plugins.Mount{f.Volumes().MountOwn("data-1", nil)}
	f.Volumes().Use(first)
	wantFit(t, f, "for the other replica", "a2 b1")
	f.Volumes().Use(first, second)
	wantFit(t, f, "for either", everywhere)
}

func TestPoolsSeeWhereAVolumeCanBeHad(t *testing.T) {
	for objects, want := range map[string]string{
		st.Class("fast", "") + fastClaim:                     "[c d]",
		st.Class("fast", st.OnlyIn("c")) + fastClaim:         "[c]",
		localClaim + st.LocalVolume("one", "a1", "10Gi", ""): "[]",
	} {
		snapshot := storageCluster(t, objects)
		for _, zone := range []string{"c", "d"} {
			snapshot.Objects.Pools = append(snapshot.Objects.Pools, state.Pool{Name: zone, Declared: true, Labels: map[string]string{"zone": zone}})
		}
		var names []string
		for _, pool := range framework(t, snapshot, data).Pools(nil) {
			names = append(names, pool.Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("the pools %v serve, want %s\n%s", names, want, objects)
		}
	}
}

// The framework keeps its sets up to date by steps. A new one, on a snapshot that has the same pods and bindings, works them out afresh.
func TestBindingStepByStepEqualsStartingAfresh(t *testing.T) {
	names := strings.Fields(everywhere)
	rapid.Check(t, func(r *rapid.T) {
		objects := rapid.SampledFrom([]string{st.StaticClass("local"), st.Class("local", st.OnlyIn("b"))}).Draw(r, "class") + st.CSINode("b1", "allocatable: {count: 3}")
		for i, node := range rapid.SliceOfN(rapid.SampledFrom(append(names, "'a1', 'a2'")), 0, 12).Draw(r, "volumes") {
			objects += st.LocalVolume(fmt.Sprint("v", i), node, rapid.SampledFrom([]string{"1Gi", "5Gi"}).Draw(r, "size"), "")
		}
		snapshot := storageCluster(t, objects)
		f, later := framework(t, snapshot, ""), snapshot.Fork()
		large := template(t, "local")
		large.Spec.Resources.Requests = st.Parse[corev1.VolumeResourceRequirements](t, "requests: {storage: 5Gi}").Requests
		use := func(f *plugins.Framework, i int) string {
			v := f.Volumes()
			v.Use([]plugins.Mount{v.MountOwn(fmt.Sprint("large-", i), large), v.MountOwn(fmt.Sprint("small-", i), template(t, "local"))})
			fit, _ := verdict(t, f)
			return fit
		}
		var undos []func()
		var fits []string
		for i := 0; len(fits) == 0 || fits[i-1] != ""; i++ {
			if fits = append(fits, use(f, i)); fits[i] != use(framework(t, later, ""), i) {
				r.Fatalf("replica %d fits %q by steps alone", i, fits[i])
			} else if fits[i] == "" {
				break
			}
			n, p := snapshot.NodeInfo(rapid.SampledFrom(strings.Fields(fits[i])).Draw(r, "node")), incoming(t, st.Mounting(fmt.Sprint("large-", i), fmt.Sprint("small-", i)))
			p.Name, p.Node = fmt.Sprint("p", i), n.Name
			bindings, unbind := f.Volumes().Bind(n)
			f.Update(p, n, 1)
			undos = append(undos, func() { f.Update(p, n, -1); unbind() })
			for _, binding := range bindings {
				later.SetBinding(binding)
			}
			later.SetPod(p)
		}
		for i, undo := range slices.Backward(undos) {
			if undo(); use(f, i) != fits[i] {
				r.Fatalf("taken back to replica %d, %q fit, and before %q", i, use(f, i), fits[i])
			}
		}
	})
}
