package main

import "fmt"

const callsPerRoute = 21

// otherRoutes times, on the large estate, the routes that have no target of their own.
func otherRoutes(b *bench) ([]result, error) {
	e, berth, err := b.loaded(b.large)
	if err != nil {
		return nil, err
	}
	through, err := b.dial(berth.endpoint)
	if err != nil {
		return nil, err
	}
	const cluster = "/k8s/cluster/sandbox"
	d := e.constrained()[0]
	action := func(name string) string { return actionPath(name, d.Namespace, d.Name) }
	var results []result
	for _, r := range []struct{ name, path, body string }{
		{"clusters", "/k8s/clusters", ""},
		{"presets", "/k8s/presets", ""},
		{"kinds", cluster + "/kinds", ""},
		{"namespaces", cluster + "/namespaces", ""},
		{"workloads by references", cluster + "/workloads?references=pool%3Dgpu", ""},
		{"workloads by runningOn", cluster + "/workloads?runningOn=pool%3Dgpu", ""},
		{"nodes", cluster + "/nodes", ""},
		{"nodes/groups", cluster + "/nodes/groups?label=rack", ""},
		{"suggestions", cluster + "/suggestions", ""},
		{"list_history", action("list_history"), ""},
		{"copy_scheduling", action("copy_scheduling"), ""},
		{"draft_scheduling", action("draft_scheduling"), "{" + tolerateDrain + "}"},
		{"preview of a taint", cluster + "/Node/group/core/version/v1/preview_scheduling/ns/-/name/" + nodeName(1),
			`{"edits":[{"verb":"add","section":"taints","rule":{"key":"drain","effect":"NoExecute"}}]}`},
		{"export of a draft", "/k8s/bulk/export", `{"format":"kubectl","targets":[` + target(d) + `],` + tolerateDrain + `}`},
		{"plan of one namespace", "/k8s/bulk/plan", `{"clusters":["sandbox"],"ns":"` + d.Namespace + `",` + tolerateDrain + `}`},
		{"metrics", "/metrics", ""},
	} {
		took, err := median(callsPerRoute, func() (err error) {
			if r.body == "" {
				_, err = through.get(r.path)
			} else {
				_, err = through.post(r.path, r.body)
			}
			return err
		})
		if err != nil {
			return results, fmt.Errorf("%s: %w", r.name, err)
		}
		results = append(results, result{work: "route: " + r.name, berth: brief(took)})
	}
	return results, nil
}
