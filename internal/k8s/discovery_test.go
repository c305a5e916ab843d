package k8s

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"

	"berth/internal/problem"
	"berth/test/sandbox"
)

func TestResolveTakesAnySpellingAndKeepsGroupsApart(t *testing.T) {
	t.Parallel()
	c := connect(t, box.Config)
	must(t, box.InstallCRD(t.Context(), sandbox.CRD{Group: "apps.kruise.io", Version: "v1beta1", Kind: "StatefulSet"}))
	for _, spelling := range []string{"StatefulSet", "statefulset", "STATEFULSETS"} {
		for group, version := range map[string]string{"apps": "v1", "apps.kruise.io": "v1beta1"} {
			got, err := c.Resolve(t.Context(), asKubeconfig, group, version, spelling)
			if must(t, err); got.Group != group || got.Kind != "StatefulSet" || got.Resource != "statefulsets" || !got.Namespaced {
				t.Errorf("%s in %s is %+v", spelling, group, got)
			}
		}
	}
	node, err := c.Resolve(t.Context(), asKubeconfig, "", "v1", "Node")
	if must(t, err); node.Namespaced || node.Resource != "nodes" {
		t.Errorf("a node is %+v", node)
	}
	for want, gvk := range map[string][3]string{
		`no API group "app"`:          {"app", "v1", "Deployment"},
		"its served versions are: v1": {"apps", "v1beta1", "Deployment"},
		"of that group are: v1":       {"apps", "../../api/v1", "Pod"},
		`no kind "Scale"`:             {"apps", "v1", "Scale"},
	} {
		_, err := c.Resolve(t.Context(), asKubeconfig, gvk[0], gvk[1], gvk[2])
		refused(t, err, problem.KindNotFound, want)
	}
}

func TestACRDComesAndGoes(t *testing.T) {
	t.Parallel()
	c, crd := connect(t, box.Config), sandbox.CRD{Group: "tides.example.com", Version: "v1", Kind: "Tide"}
	resolve := func() (Resource, error) { return c.Resolve(t.Context(), asKubeconfig, crd.Group, "v1", "tide") }
	for range 2 {
		_, err := resolve()
		refused(t, err, problem.KindNotFound)
		must(t, box.InstallCRD(t.Context(), crd))
		tides, err := resolve()
		must(t, err)
		ref := Ref{tides, "default", "high"}
		_, _, err = c.Read(t.Context(), asKubeconfig, ref, "")
		refused(t, err, problem.NotFound)
		must(t, box.Apply(t.Context(), "{apiVersion: tides.example.com/v1, kind: Tide, metadata: {name: high, namespace: default}}"))
		awaitCached(t, c, asKubeconfig, ref)

		kubectl(t, "delete", "crd", "tides.tides.example.com")
		eventually(t, "the kind is gone", func() bool {
			_, _, err := c.Read(t.Context(), asKubeconfig, ref, "")
			if !problem.Is(err, problem.KindNotFound) {
				return false
			}
			_, err = resolve()
			return problem.Is(err, problem.KindNotFound)
		})
	}
}

func TestACRDThatIsNotEstablishedIsToldApart(t *testing.T) {
	t.Parallel()
	must(t, box.InstallCRD(t.Context(), sandbox.CRD{Group: "clash.example.com", Version: "v1", Kind: "First"}))
	// Its list kind is taken, so its names are never accepted.
	kubectl(t, "create", "-f", writeFile(t, t.TempDir()+"/crd.yaml", `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: seconds.clash.example.com}
spec:
  group: clash.example.com
  scope: Namespaced
  names: {kind: Second, plural: seconds, listKind: FirstList}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`))
	_, err := connect(t, box.Config).Resolve(t.Context(), asKubeconfig, "clash.example.com", "v1", "Second")
	refused(t, err, problem.KindNotReady, "not established")
}

func TestManyUnknownKindsShareTheirRefreshes(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	var askers sync.WaitGroup
	for i := range 200 {
		askers.Go(func() {
			if _, err := c.Resolve(t.Context(), asKubeconfig, "apps", "v1", fmt.Sprint("Kind", i)); !problem.Is(err, problem.KindNotFound) {
				t.Error(err)
			}
		})
	}
	askers.Wait()
	if n := relay.count("GET /apis/apps/v1"); n > 50 {
		t.Errorf("discovery was fetched %d times", n)
	}
}

func TestADeadAggregatedAPIIsNamed(t *testing.T) {
	t.Parallel()
	// No such Service exists, so the API server has nowhere to send this group's requests.
	must(t, box.Apply(t.Context(), `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.stats.example.com}
spec: {group: stats.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: default, name: absent}}
`))
	c := connect(t, box.Config)
	eventually(t, "the group is reported, and Deployments are served", func() bool {
		served, err := c.Served(t.Context(), asKubeconfig)
		must(t, err)
		_, err = c.Resolve(t.Context(), asKubeconfig, "stats.example.com", "v1", "Stat")
		return problem.Is(err, problem.KindNotReady) && slices.Contains(served.Down, "stats.example.com/v1") &&
			slices.Equal(served.Kinds[deployments.GroupKind()], []Resource{deployments})
	})
}

func TestDeadAPIGroupsCostNothingElsewhere(t *testing.T) {
	t.Parallel()
	config := rest.CopyConfig(box.Config)
	config.Host = serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		const group = `{"name": "%[1]s", "versions": [{"groupVersion": "%[1]s/v1", "version": "v1"}]}`
		w.Header().Set("Content-Type", "application/json")
		switch req.URL.Path {
		case "/api":
			_, _ = fmt.Fprint(w, `{"versions": []}`)
		case "/apis":
			_, _ = fmt.Fprintf(w, `{"groups": [%s, %s, %s]}`,
				fmt.Sprintf(group, "apps"), fmt.Sprintf(group, "stats.example.com"), fmt.Sprintf(group, "slow.example.com"))
		case "/apis/apps/v1":
			_, _ = fmt.Fprint(w, `{"groupVersion": "apps/v1", "resources": [{"name": "deployments", "kind": "Deployment", "namespaced": true}]}`)
		case "/apis/slow.example.com/v1":
			<-req.Context().Done()
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})).URL
	c := connect(t, config)
	got, err := c.Resolve(t.Context(), asKubeconfig, "apps", "v1", "Deployment")
	if must(t, err); got != deployments {
		t.Errorf("a Deployment is %+v", got)
	}
	_, err = c.Resolve(t.Context(), asKubeconfig, "stats.example.com", "v1", "Stat")
	refused(t, err, problem.KindNotReady, "stats.example.com/v1")
	served, err := c.Served(t.Context(), asKubeconfig)
	must(t, err)
	if !slices.Equal(served.Down, []string{"slow.example.com/v1", "stats.example.com/v1"}) || len(served.Kinds[deployments.GroupKind()]) != 1 {
		t.Errorf("served: %+v", served)
	}
}
