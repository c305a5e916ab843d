package source

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	st "berth/internal/scheduling/schedulingtest"
	"berth/internal/scheduling/state"
)

func TestAVolumeIsAvailableUntilItIsBoundOrGone(t *testing.T) {
	s := &storage{volumes: &Store{}}
	set := func(name, phase string) {
		s.volumes.Set(st.Parse[corev1.PersistentVolume](t, "metadata: {name: "+name+"}, spec: {storageClassName: local}, status: {phase: "+phase+"}"))
	}
	for _, step := range []struct {
		name string
		do   func()
		want int
	}{
		{"three are made", func() { set("a", "Available"); set("b", "Available"); set("c", "Available") }, 3},
		{"one is seen again", func() { set("a", "Available") }, 3},
		{"it is bound", func() { set("a", "Bound") }, 2},
		{"one is deleted", func() { s.volumes.Remove("", "b") }, 1},
		{"a new list lacks the last", func() { s.volumes.Keep(func(_, name string) bool { return name == "a" }) }, 0},
		{"the first is released", func() { set("a", "Released") }, 0},
	} {
		if step.do(); len(s.AvailableVolumes("local")) != step.want {
			t.Errorf("after %s, %d are available", step.name, len(s.AvailableVolumes("local")))
		}
	}
}

func TestTheLowestAttachLimitFollowsTheNodes(t *testing.T) {
	nodes := &Store{}
	set := func(name, limit string) {
		nodes.Set(st.Parse[storagev1.CSINode](t, "metadata: {name: "+name+"}, spec: {drivers: [{name: disk, allocatable: {count: "+limit+"}}]}"))
	}
	for _, step := range []struct {
		name string
		do   func()
		want int
	}{
		{"three are made", func() { set("a", "25"); set("b", "16"); set("c", "8") }, 8},
		{"one changes", func() { set("c", "4") }, 4},
		{"it is deleted", func() { nodes.Remove("", "c") }, 16},
		{"a new list lacks another", func() { nodes.Keep(func(_, name string) bool { return name == "a" }) }, 25},
	} {
		if step.do(); nodes.nodeDrivers().lowestLimit != step.want {
			t.Errorf("after %s, it is %d", step.name, nodes.nodeDrivers().lowestLimit)
		}
	}
}

func TestAClaimThatNamesItsVolumeCountsAsThatVolume(t *testing.T) {
	s := &storage{claims: &Store{}, volumes: &Store{}, classes: &Store{}}
	s.classes.Set(st.Parse[storagev1.StorageClass](t, "metadata: {name: fast}, provisioner: disk"))
	s.volumes.Set(st.Parse[corev1.PersistentVolume](t, "metadata: {name: local}, spec: {local: {path: /mnt}}"))
	s.StorageObjects = s
	for volume, driver := range map[string]string{"local": "", "missing": "disk"} {
		s.claims.Set(st.Parse[corev1.PersistentVolumeClaim](t, "metadata: {name: data, namespace: shop}, spec: {storageClassName: fast, volumeName: "+volume+"}"))
		if claim, _ := s.claim("shop", "data"); claim.Phase != state.ClaimUnbound || claim.Volume.Driver != driver {
			t.Errorf("a claim of the volume %s is %+v", volume, claim)
		}
	}
}
