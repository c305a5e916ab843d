package main

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

const workloadsPath = "/k8s/cluster/sandbox/workloads"

func listPage(b *bench) ([]result, error) {
	deployments := b.deployments(b.size(10_000))
	c, berth, err := b.served(deployments)
	if err != nil {
		return nil, err
	}
	through, err := b.dial(berth.endpoint)
	if err != nil {
		return nil, err
	}
	direct, err := b.dialAPIServer(c)
	if err != nil {
		return nil, err
	}
	search := b.oneOf(products)
	page := func(query string, count int) sampler {
		whole := holding(fmt.Sprintf(`"count":%d,`, count))
		return mean(100, func() error { return whole(through.get(workloadsPath + query)) })
	}
	took, err := b.interleave(7,
		mean(1, func() error { return holding(`"DeploymentList"`)(direct.get("/apis/apps/v1/deployments")) }),
		page("?sort=-ns&page=2&q="+search, named(deployments, search)),
		page("?sort=ns&page=2", len(deployments)))
	if err != nil {
		return nil, err
	}
	// Every object is opened too, so that whatever Berth remembers of its replies counts.
	for _, d := range deployments {
		if _, err := through.get(actionPath("get_scheduling", d.Namespace, d.Name)); err != nil {
			return nil, err
		}
	}
	memory, err := berth.peakMemory()
	return []result{
		faster(fmt.Sprintf("a searched, sorted page of %d workloads", len(deployments)), took[1], took[0], 1000).atFullSize(),
		faster("  sorted, with no search", took[2], took[0], 1000).atFullSize(),
		atMost("  peak memory, after opening each one", memory, 150, " MB"),
	}, err
}

func named(deployments []*appsv1.Deployment, part string) (count int) {
	for _, d := range deployments {
		if strings.Contains(d.Name, part) {
			count++
		}
	}
	return count
}
