package rename

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/karmada"
	"berth/internal/problem"
)

// checkTaintPolicies refuses a policy that could evict from the member once the fence makes it look down.
func (s *survey) checkTaintPolicies(ctx context.Context) error {
	objects, err := s.list(ctx, karmada.PolicyResource("clustertaintpolicies"))
	for _, object := range objects {
		var policy struct {
			Spec struct {
				TargetClusters *karmada.Affinity `json:"targetClusters"`
				Taints         []corev1.Taint    `json:"taints"`
			} `json:"spec"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &policy); err != nil {
			return err
		}
		evicts := slices.ContainsFunc(policy.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute })
		if evicts && policy.Spec.TargetClusters.Matches(s.old) {
			s.block(problem.Warn(problem.Failover, "%s could evict everything from the member while its old name is cut off. Exclude the member from it first.", karmada.ObjectOf(object)))
		}
	}
	return err
}

// checkServices refuses a MultiClusterService that involves the member. One with no list of providers,
// or none of consumers, involves every member.
func (s *survey) checkServices(ctx context.Context) error {
	providers := at("spec.providerClusters[].name", "spec.serviceProvisionClusters")
	consumers := at("spec.consumerClusters[].name", "spec.serviceConsumptionClusters")
	objects, err := s.list(ctx, schema.GroupVersionResource{Group: "networking.karmada.io", Version: "v1alpha1", Resource: "multiclusterservices"})
	for _, object := range objects {
		var fields []string
		for _, find := range []finder{providers, consumers, at("spec.range.clusterNames")} {
			fields = append(fields, find.naming(object.Object, s.old.Name)...)
		}
		if len(fields) > 0 {
			s.mention(karmada.ObjectOf(object), fields...)
		}
		if len(fields) > 0 || len(providers(object.Object)) == 0 || len(consumers(object.Object)) == 0 {
			s.block(serviceBlocker(karmada.ObjectOf(object)))
		}
	}
	return err
}

func serviceBlocker(object karmada.Object) problem.Warning {
	return problem.Warn(problem.MultiClusterService, "%s shares a service with this member. Its endpoints are named after the member and cannot survive a rename; take the member out of it first.", object)
}
