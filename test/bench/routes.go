package main

import (
	"fmt"
	"time"
)

const callsPerRoute = 21

// otherRoutes times, on the large estate, the routes that have no target of their own.
func otherRoutes(b *bench) ([]result, error) {
	e, berth, _, err := b.largeEstate()
	if err != nil {
		return nil, err
	}
	through, err := b.dial(berth.endpoint)
	if err != nil {
		return nil, err
	}
	const (
		cluster = "/k8s/cluster/sandbox"
		edits   = `"edits":[{"verb":"add","section":"tolerations","rule":{"key":"drain"}}]`
	)
	d := e.deployments[3]
	action := func(name string) string { return actionPath(name, d.Namespace, d.Name) }
	target := fmt.Sprintf(`{"cluster":"sandbox","group":"apps","version":"v1","kind":"Deployment","ns":%q,"name":%q}`, d.Namespace, d.Name)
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
		{"preview of a taint", cluster + "/Node/group/core/version/v1/preview_scheduling/ns/-/name/" + nodeName(1),
			`{"edits":[{"verb":"add","section":"taints","rule":{"key":"drain","effect":"NoExecute"}}]}`},
		{"export of a draft", "/k8s/bulk/export", `{"format":"kubectl","targets":[` + target + `],` + edits + `}`},
		{"plan of one namespace", "/k8s/bulk/plan", `{"clusters":["sandbox"],"ns":"` + d.Namespace + `",` + edits + `}`},
		{"metrics", "/metrics", ""},
	} {
		samples := make([]time.Duration, callsPerRoute)
		for i := range samples {
			if samples[i], err = mean(1, func() (err error) {
				if r.body == "" {
					_, err = through.get(r.path)
				} else {
					_, err = through.post(r.path, r.body)
				}
				return err
			})(); err != nil {
				return results, fmt.Errorf("%s: %w", r.name, err)
			}
		}
		results = append(results, result{work: "route: " + r.name, berth: brief(percentile(samples, 50))})
	}
	return results, nil
}
