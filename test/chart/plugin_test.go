package chart

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/test/harness"
	"berth/test/sandbox"
)

func TestACredentialPluginIsAddedAsTheManualSays(t *testing.T) {
	const namespace = "cloud"
	dir := t.TempDir()
	plugin, identity := filepath.Join(dir, "aws-iam-authenticator"), filepath.Join(dir, "web-identity")
	_, err := sandbox.Go("test/chart", "build", "-o", plugin, "./testdata/plugin")
	must(t, err)
	must(t, os.WriteFile(identity, []byte(cluster.Config.BearerToken), 0o600))
	examples := codeBlocks(t, "deployment.md", "### Credential plugins")
	kubeconfig := fmt.Sprintf("clusters: [{name: shop, cluster: {server: %q, certificate-authority-data: %s}}]\ncontexts: [{name: shop, context: {cluster: shop, user: shop}}]\n%s",
		cluster.Config.Host, base64.StdEncoding.EncodeToString(cluster.Config.CAData), examples[2].text)
	// EKS adds the variable to the pods of an annotated account.
	values := strings.Replace(examples[1].text, "path: /aws-iam-authenticator", "path: "+plugin, 1) +
		"extraEnv: [{name: AWS_WEB_IDENTITY_TOKEN_FILE, value: " + identity + "}]\npodLabels: {azure.workload.identity/use: 'true'}"

	r := install(t, namespace, values)
	must(t, cluster.Apply(t.Context(), fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: berth-clusters, namespace: %s}, stringData: {kubeconfig: %q}}", namespace, kubeconfig)))
	_, err = cluster.Client.CoreV1().Pods(namespace).Create(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "restricted"}, Spec: r.pod()}, metav1.CreateOptions{})
	must(t, err)
	account, err := cluster.Client.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "berth", metav1.GetOptions{})
	must(t, err)
	harness.Same(t, []any{account.Annotations["eks.amazonaws.com/role-arn"], r.deployment.Spec.Template.Labels["azure.workload.identity/use"]}, "[ROLE-ARN, 'true']")

	p := startInstalled(t, namespace)
	clusters := p.client(t).Get("/k8s/clusters").OK(t)
	harness.Same(t, []any{clusters.At("rows.0.name"), clusters.At("rows.0.ready"), clusters.At("rows.0.msg")}, "[shop, true, '']")
	_, err = os.Stat(filepath.Join(p.dir, "plugin-home", "cache"))
	must(t, err)
}
