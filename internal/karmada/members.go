package karmada

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// A Member is a cluster that a Karmada control plane places things on.
type Member struct {
	Name string `json:"name" validate:"required"`
	// The UID of the member's kube-system namespace, as in /k8s/clusters.
	ID    string `json:"id" validate:"required"`
	Mode  string `json:"mode" validate:"required" enums:"Push,Pull"`
	Ready bool   `json:"ready" validate:"required"`
	// Why it is not ready.
	Msg     i18n.Text         `json:"msg" validate:"required"`
	Version string            `json:"version" validate:"required"`
	Labels  map[string]string `json:"labels" validate:"required"`
	Taints  []Taint           `json:"taints" validate:"required"`
	// How many templates are placed on it; null if the caller may not list bindings.
	PlacedCount *int `json:"placedCount" extensions:"x-nullable"`
	// Those templates, up to the limit.
	Placed []Placed `json:"placed" validate:"required"`
	// The other members with this id: they are the same cluster.
	SameAs []string `json:"sameAs" validate:"required"`
	// Berth's contexts with this id: they are the same cluster.
	Contexts []string  `json:"contexts" validate:"required"`
	Renaming *Renaming `json:"renaming,omitzero"`
} // @name Member

// A Renaming is an unfinished rename. For a while the member is listed under both names.
type Renaming struct {
	From string `json:"from" validate:"required"`
	To   string `json:"to" validate:"required"`
} // @name Renaming

// A Taint keeps policies that do not tolerate it off a member.
type Taint struct {
	Key    string `json:"key" validate:"required"`
	Value  string `json:"value" validate:"required"`
	Effect string `json:"effect" validate:"required"`
} // @name MemberTaint

// A Placed is a template on a member. A dependency has no policy.
type Placed struct {
	Object
	// The member's share; 0 for a kind without replicas.
	Replicas int     `json:"replicas" validate:"required"`
	Policy   *Object `json:"policy,omitzero"`
} // @name Placed

// Members lists the members by name, each with at most limit of the templates placed on it.
func (c Client) Members(ctx context.Context, contexts []k8s.Status, limit int) ([]Member, error) {
	clusters, err := c.Clusters(ctx)
	if err != nil {
		return nil, err
	}
	bindings, err := c.Bindings(ctx, "")
	forbidden := apierrors.IsForbidden(err)
	if err != nil && !forbidden {
		return nil, err
	}
	placed := placedByMember(bindings)
	members := make([]Member, len(clusters))
	for i, cluster := range clusters {
		members[i] = describe(cluster)
		members[i].findTwins(clusters, contexts)
		if rows := placed[cluster.Name]; !forbidden {
			members[i].PlacedCount, members[i].Placed = new(len(rows)), rows[:min(len(rows), limit)]
		}
	}
	return members, nil
}

// FencePrefix begins the name of the Secret that a rename points a member at, to cut it off. That Secret does not exist.
const FencePrefix = "berth-fenced-"

func describe(c *Cluster) Member {
	member := Member{Name: c.Name, ID: c.Spec.ID, Mode: c.Spec.SyncMode, Ready: c.Ready(), Version: c.Status.KubernetesVersion, Labels: c.Labels}
	for _, taint := range c.Spec.Taints {
		member.Taints = append(member.Taints, Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	switch ready := meta.FindStatusCondition(c.Status.Conditions, "Ready"); {
	case c.Spec.SecretRef != nil && strings.HasPrefix(c.Spec.SecretRef.Name, FencePrefix):
		// Karmada's own message names a missing Secret, and making that would undo the fence.
		member.Msg = i18n.T("An unfinished rename has cut this name off from the member, on purpose. Leave its credentials as they are, and finish the rename or roll it back.")
	case ready == nil:
		member.Msg = i18n.T("Karmada has not heard from this member yet.")
	case !member.Ready:
		member.Msg = i18n.Raw(ready.Message)
	}
	return member
}

func (m *Member) findTwins(clusters []*Cluster, contexts []k8s.Status) {
	if m.ID == "" {
		return
	}
	for _, other := range clusters {
		if other.Spec.ID == m.ID && other.Name != m.Name {
			m.SameAs = append(m.SameAs, other.Name)
		}
	}
	for _, context := range contexts {
		if context.ID == m.ID {
			m.Contexts = append(m.Contexts, context.Name)
		}
	}
}

func placedByMember(bindings []*Binding) map[string][]Placed {
	placed := map[string][]Placed{}
	for _, b := range bindings {
		for _, target := range b.Targets() {
			placed[target.Name] = append(placed[target.Name], Placed{Object: b.Template(), Replicas: target.Replicas, Policy: b.policy()})
		}
	}
	return placed
}

func (b *Binding) policy() *Object {
	policy := Object{Group: "policy.karmada.io", Version: "v1alpha1"}
	if name := b.Annotations["propagationpolicy.karmada.io/name"]; name != "" {
		policy.Kind, policy.Namespace, policy.Name = "PropagationPolicy", b.Namespace, name
	} else if name := b.Annotations["clusterpropagationpolicy.karmada.io/name"]; name != "" {
		policy.Kind, policy.Name = "ClusterPropagationPolicy", name
	} else {
		return nil
	}
	return &policy
}

// Find returns the member of that name, or nil.
func Find(clusters []*Cluster, name string) *Cluster {
	if i := slices.IndexFunc(clusters, func(c *Cluster) bool { return c.Name == name }); i >= 0 {
		return clusters[i]
	}
	return nil
}

// NoSuchMember says that a name is not a member's, and offers the nearest that is.
func NoSuchMember(clusters []*Cluster, name string) i18n.Text {
	if len(clusters) == 0 {
		return i18n.T("there is no member named %q; this control plane has no members", name)
	}
	nearest := problem.Nearest(name[:min(len(name), 100)], namesOf(clusters))
	return i18n.T("there is no member named %q; the nearest name is %q", name, nearest)
}
