package apply

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = utiljson.Unmarshal(data, &object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func lastApplied(t *testing.T, spec string) string {
	t.Helper()
	data, _ := utiljson.Marshal(parse(t, "{spec: {"+spec+"}}"))
	return "annotations: {kubectl.kubernetes.io/last-applied-configuration: '" + string(data) + "'}"
}

func TestMergeKeepsWhatTheManifestNeverSet(t *testing.T) {
	const (
		main      = "containers: [{name: a, image: 'a:1'}]"
		byHelm    = `{manager: helm, fieldsV1: {"f:spec": {"f:hostname": {}, "f:containers": {'k:{"name":"a"}': {".": {}, "f:name": {}, "f:image": {}}}}}}`
		helmFirst = "managedFields: [" + byHelm + `, {manager: berth, fieldsV1: {"f:spec": {"f:nodeSelector": {}}}}]`
	)
	for name, c := range map[string]struct{ metadata, live, manifest, want string }{
		"with no record, the manifest is all": {"", main + ", nodeSelector: {a: b}", main, main},
		"replicas stay":                       {lastApplied(t, "replicas: 2"), "replicas: 7", "", "replicas: 7"},
		"unless they are given":               {"", "replicas: 7", "replicas: 0", "replicas: 0"},
		"a restart stays":                     {"", "metadata: {annotations: {kubectl.kubernetes.io/restartedAt: x, a: b}}", "", "metadata: {annotations: {kubectl.kubernetes.io/restartedAt: x}}"},
		"defaults stay": {"", "dnsPolicy: ClusterFirst, securityContext: {}, containers: [{name: a, image: 'a:1', imagePullPolicy: IfNotPresent, ports: [{containerPort: 1, protocol: TCP}]}]",
			"containers: [{name: a, image: 'a:1', ports: [{containerPort: 1}]}]",
			"dnsPolicy: ClusterFirst, securityContext: {}, containers: [{name: a, image: 'a:1', imagePullPolicy: IfNotPresent, ports: [{containerPort: 1, protocol: TCP}]}]"},
		"what is no default goes":       {"", "dnsPolicy: None, containers: [{name: a, image: 'a:1', imagePullPolicy: Always}]", main, main},
		"a label is no default":         {"", "nodeSelector: {protocol: TCP}", "nodeSelector: {a: b}", "nodeSelector: {a: b}"},
		"an account has two names":      {"", "serviceAccount: a, serviceAccountName: a", "serviceAccountName: b", "serviceAccount: b, serviceAccountName: b"},
		"kubectl removes its own":       {lastApplied(t, "nodeSelector: {a: b}"), "nodeSelector: {a: b, c: d}, tolerations: [{key: x}]", "", "nodeSelector: {c: d}, tolerations: [{key: x}]"},
		"a list is replaced":            {lastApplied(t, ""), "tolerations: [{key: x}]", "tolerations: [{key: z}]", "tolerations: [{key: z}]"},
		"null removes anyone's":         {lastApplied(t, ""), "tolerations: [{key: x}]", "tolerations: null", ""},
		"containers merge by name":      {lastApplied(t, "containers: [{name: a}, {name: gone}]"), "containers: [{name: gone, tty: true}, {name: a, tty: true}, {name: added}]", main, "containers: [{name: a, image: 'a:1', tty: true}, {name: added}]"},
		"Helm removes its own":          {helmFirst, main + ", hostname: h, nodeSelector: {a: b}", main, main + ", nodeSelector: {a: b}"},
		"a field set has no map's keys": {helmFirst, main + ", nodeSelector: {a: b}", main + ", nodeSelector: {c: d}", main + ", nodeSelector: {c: d}"},
		"a snapshot says it outright":   {`annotations: {scheduling.berth/unapplied: '{"spec": {"priorityClassName": "p"}}'}`, "priorityClassName: p, hostname: h", "", "priorityClassName: p"},
	} {
		t.Run(name, func(t *testing.T) {
			live := parse(t, "{metadata: {uid: u, "+c.metadata+"}, spec: {"+c.live+"}, status: {ready: 1}}")
			merged := Merge(parse(t, "{metadata: {uid: other}, spec: {"+c.manifest+"}, status: {}}"), live)
			if diff := cmp.Diff(parse(t, "{"+c.want+"}"), merged["spec"]); diff != "" {
				t.Error(diff)
			}
			if fieldsOf(merged["metadata"])["uid"] != "u" || !cmp.Equal(merged["status"], live["status"]) {
				t.Errorf("the identity and the status are the live object's; got %v", merged)
			}
		})
	}
}
