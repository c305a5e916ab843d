package doctor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth/internal/k8s"
)

// Binding is a manifest that grants the kubeconfig's identity exactly what it lacks, or empty.
func (r *Report) Binding() string {
	byNamespace := map[string][]k8s.Access{}
	for _, right := range r.missing {
		byNamespace[right.Namespace] = append(byNamespace[right.Namespace], right)
	}
	var out strings.Builder
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		for _, object := range grant(cmp.Or(r.user, "THE-KUBECONFIG-USER"), namespace, rulesFor(byNamespace[namespace])) {
			manifest, _ := yaml.Marshal(object) // RBAC objects hold only strings
			fmt.Fprintf(&out, "---\n%s", manifest)
		}
	}
	return out.String()
}

// grant names its objects after their content, so that applying a later report never replaces an earlier grant.
func grant(user, namespace string, rules []rbacv1.PolicyRule) []any {
	kind := "ClusterRole"
	if namespace != "" {
		kind = "Role"
	}
	sum := sha256.Sum256(fmt.Append(nil, user, rules))
	meta := metav1.ObjectMeta{Name: fmt.Sprintf("berth-%x", sum[:4]), Namespace: namespace}
	version := rbacv1.SchemeGroupVersion.String()
	return []any{
		rbacv1.Role{TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind}, ObjectMeta: meta, Rules: rules},
		rbacv1.RoleBinding{
			TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind + "Binding"}, ObjectMeta: meta,
			RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: meta.Name}, Subjects: []rbacv1.Subject{subject(user)},
		},
	}
}

func subject(user string) rbacv1.Subject {
	if namespace, name, ok := k8s.ServiceAccount(user); ok {
		return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
	}
	return rbacv1.Subject{Kind: rbacv1.UserKind, APIGroup: rbacv1.GroupName, Name: user}
}

// rulesFor makes one rule for the watches of each API group, and one for each sort of subject to impersonate.
func rulesFor(rights []k8s.Access) []rbacv1.PolicyRule {
	type ruleKey struct{ group, impersonated string }
	var rules []rbacv1.PolicyRule
	positions := map[ruleKey]int{}
	for _, right := range rights {
		key := ruleKey{group: right.Group}
		if right.Name != "" {
			key.impersonated = right.Resource
		}
		if _, known := positions[key]; !known {
			positions[key], rules = len(rules), append(rules, rbacv1.PolicyRule{APIGroups: []string{right.Group}})
		}
		rule := &rules[positions[key]]
		resource := path.Join(right.Resource, right.Subresource)
		rule.Verbs, rule.Resources, rule.ResourceNames = with(rule.Verbs, right.Verb), with(rule.Resources, resource), with(rule.ResourceNames, right.Name)
	}
	return rules
}

func with(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
