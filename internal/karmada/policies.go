package karmada

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// PolicyResource is a resource of the group policy.karmada.io.
func PolicyResource(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "policy.karmada.io", Version: "v1alpha1", Resource: resource}
}

// A PolicySummary is one row of the list of propagation policies.
type PolicySummary struct {
	Object
	// The members that it can place on.
	Members []string `json:"members" validate:"required"`
	// True if you may not list members, so that the empty list says nothing.
	MembersUnknown bool `json:"membersUnknown,omitzero"`
} // @name PolicySummary

// Policies lists the propagation policies of one namespace, or for "" all of them and the cluster-scoped ones.
func (c Client) Policies(ctx context.Context, namespace string) ([]PolicySummary, error) {
	policies, err := listScoped[Policy](ctx, c, PolicyResource("propagationpolicies"), PolicyResource("clusterpropagationpolicies"), namespace)
	if err != nil {
		return nil, err
	}
	clusters, err := c.Clusters(ctx)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	rows := make([]PolicySummary, len(policies))
	for i, policy := range policies {
		rows[i] = PolicySummary{Object: ObjectOf(policy.Raw), Members: policy.Spec.Placement.members(clusters), MembersUnknown: err != nil}
	}
	return rows, nil
}
