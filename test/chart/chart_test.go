package chart

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/kinds"
	"berth/internal/source/live"
	"berth/test/harness"
	"berth/test/sandbox"
)

var cluster *sandbox.Cluster

func TestMain(m *testing.M) {
	var err error
	if cluster, err = sandbox.Start(sandbox.Options{}); err != nil {
		log.Fatal(err)
	}
	defer cluster.Stop()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A release is what the chart has put into the cluster.
type release struct {
	deployment *appsv1.Deployment
	secret     *corev1.Secret
	rules      []rbacv1.PolicyRule
}

func install(t *testing.T, namespace, values string) release {
	t.Helper()
	_, err := Install(t.Context(), cluster, namespace, values)
	must(t, err)
	return installed(t, namespace)
}

func installed(t *testing.T, namespace string) release {
	t.Helper()
	deployment, err := cluster.Client.AppsV1().Deployments(namespace).Get(t.Context(), "berth", metav1.GetOptions{})
	must(t, err)
	secret, err := cluster.Client.CoreV1().Secrets(namespace).Get(t.Context(), "berth", metav1.GetOptions{})
	must(t, err)
	role, err := cluster.Client.RbacV1().ClusterRoles().Get(t.Context(), namespace+":berth", metav1.GetOptions{})
	must(t, err)
	return release{deployment, secret, role.Rules}
}

func (r release) pod() corev1.PodSpec { return r.deployment.Spec.Template.Spec }

func (r release) allowing(verb string) []rbacv1.PolicyRule {
	return slices.DeleteFunc(slices.Clone(r.rules), func(rule rbacv1.PolicyRule) bool { return !slices.Contains(rule.Verbs, verb) })
}

func TestByDefaultTwoRestrictedPodsMayOnlyRead(t *testing.T) {
	r := install(t, "defaults", "")
	harness.Same(t, []any{r.deployment.Spec.Replicas, r.pod().Containers[0].SecurityContext.ReadOnlyRootFilesystem}, "[2, true]")
	_, err := cluster.Client.CoreV1().Pods("defaults").Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "berth"}, Spec: r.pod()}, metav1.CreateOptions{})
	must(t, err)
	for _, rule := range r.rules {
		writes := slices.ContainsFunc(rule.Verbs, func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" })
		if text := fmt.Sprint(rule.APIGroups, rule.Resources); writes || strings.Contains(text, "*") || strings.Contains(text, "secrets") {
			t.Errorf("too much: %v", rule)
		}
	}
}

func TestTheRoleWatchesExactlyWhatBerthDoes(t *testing.T) {
	catalogue, err := kinds.Load()
	must(t, err)
	want, got := []string{"brokers.example.com"}, []string{}
	for _, kind := range catalogue.GroupKinds() {
		if catalogue.IsWorkload(kind) {
			want = append(want, kinds.Plural(kind.Kind)+"."+kind.Group)
		}
	}
	for _, source := range live.Watched() {
		want = append(want, source.Resource.Resource+"."+source.Resource.Group)
	}
	for _, rule := range install(t, "watches", "extraWorkloads: {example.com: [brokers]}").allowing("watch") {
		for _, resource := range rule.Resources {
			got = append(got, resource+"."+rule.APIGroups[0])
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	harness.Same(t, got, "["+strings.Join(want, ", ")+"]")
}

func TestImpersonationIsLimitedToNamesUnlessAskedOtherwise(t *testing.T) {
	for values, want := range map[string]string{
		"impersonation: {groups: [ops]}":                                                               "[groups] [ops]",
		"impersonation: {users: [], groups: null}":                                                     "",
		"config: {oidc: {actAs: one, allowedGroups: [ops, 'oidc:shop']}}":                              "[users] [one][groups] [oidc:ops oidc:shop][userextras/scheduling.berth/user] []",
		"config: {oidc: {allowedGroups: [ops], prefix: ''}}":                                           "[groups] [ops]",
		"config: {oidc: {allowedGroups: ['acme:ops'], prefix: 'acme:'}}":                               "[groups] [acme:acme:ops]",
		"config: {oidc: {clientID: berth}}":                                                            "",
		"impersonation: {users: [a, a], unlimited: true}":                                              "[users groups serviceaccounts] []",
		"{impersonation: {users: ['oidc:b']}, config: {users: [{name: a, groups: [dev]}, {name: c}]}}": "[users] [oidc:b a c][groups] [dev]",
	} {
		got := ""
		for _, rule := range install(t, "names", values).allowing("impersonate") {
			got += fmt.Sprint(rule.Resources, rule.ResourceNames)
		}
		if got != want {
			t.Errorf("%s allows %q, want %q", values, got, want)
		}
	}
}

func TestAGeneratedKeySurvivesAnUpgradeAndAnExistingOneReplacesIt(t *testing.T) {
	upgrade := func(values string) release {
		_, err := Helm(cluster, "upgrade --install --create-namespace", "keys", values)
		must(t, err)
		return installed(t, "keys")
	}
	first, second := upgrade(""), upgrade("{replicas: 3, ingress: {host: berth.example.com, className: nginx, tlsSecret: tls}, tolerations: [{key: a}]}")
	if key := string(first.secret.Data["signing-key"]); len(key) < 32 || key != string(second.secret.Data["signing-key"]) {
		t.Errorf("the key was %q and is %q", key, second.secret.Data["signing-key"])
	}
	third := upgrade("existingSecret: mine")
	harness.Same(t, []any{third.secret.Data["signing-key"], third.pod().Containers[0].Env[0].ValueFrom.SecretKeyRef}, "[null, {name: mine, key: signing-key}]")
}

func TestMistypedValuesAreRefused(t *testing.T) {
	for values, mention := range map[string]string{
		"readonly: true":                                                  "readonly",
		`impersonation: {unlimited: "false"}`:                             "unlimited",
		"credentialPlugins: [{image: a}]":                                 "path",
		"config: {oidc: {allowedGroups: ['system:masters'], prefix: ''}}": "reserves the name system:masters",
	} {
		if _, err := Helm(cluster, "template", "default", values); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v", values, err)
		}
	}
}
