package chart

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
)

func TestTheRoleForPlacementsGrantsNothingElse(t *testing.T) {
	install(t, "tenants", "")
	role, err := cluster.Client.RbacV1().ClusterRoles().Get(t.Context(), "tenants:berth-placements", metav1.GetOptions{})
	must(t, err)
	harness.Same(t, role.Rules, "[{apiGroups: [scheduling.berth], resources: [placements], verbs: [get]}]")
}
