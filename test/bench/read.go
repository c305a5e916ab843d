package main

import (
	"fmt"
	"sync/atomic"
	"time"
)

const (
	connections = 16
	burst       = 500 * time.Millisecond
)

func readRules(b *bench) ([]result, error) {
	deployments := b.deployments(perNamespace)
	c, berth, err := b.served(deployments)
	if err != nil {
		return nil, err
	}
	direct, err := apiServer(c)
	if err != nil {
		return nil, err
	}
	d := deployments[0]
	var samplers []sampler
	for _, load := range []struct {
		endpoint
		path string
	}{
		{direct, apiPath(d)},
		{berth.endpoint, actionPath("list_tolerations", d.Namespace, d.Name)},
		{berth.endpoint, actionPath("get_scheduling", d.Namespace, d.Name)},
	} {
		sample, err := b.saturate(load.endpoint, load.path, holding(`"NoSchedule"`))
		if err != nil {
			return nil, err
		}
		samplers = append(samplers, sample)
	}
	took, err := b.interleave(9, samplers...)
	if err != nil {
		return nil, err
	}
	return []result{rate("read one section, 16 connections", took[1], took[0]), rate("read all sections, 16 connections", took[2], took[0])}, nil
}

func rate(work string, berth, yardstick time.Duration) result {
	r := faster(work, berth, yardstick, 10)
	r.berth, r.yardstick = fmt.Sprintf("%.0f/s", 1/berth.Seconds()), fmt.Sprintf("%.0f/s", 1/yardstick.Seconds())
	return r
}

// saturate samples the time per request while every connection asks as fast as it can.
func (b *bench) saturate(e endpoint, path string, check func([]byte, error) error) (sampler, error) {
	clients := make([]*client, connections)
	for i := range clients {
		var err error
		if clients[i], err = b.dial(e); err != nil {
			return nil, err
		}
	}
	return func() (time.Duration, error) {
		var sent atomic.Int64
		start := time.Now()
		err := b.inParallel(connections, connections, func(i int) (err error) {
			for err == nil && time.Since(start) < burst {
				sent.Add(1)
				err = check(clients[i].get(path))
			}
			return err
		})
		return time.Since(start) / time.Duration(max(1, sent.Load())), err
	}, nil
}
