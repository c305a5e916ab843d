package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"berth/test/harness"
	"berth/test/sandbox"
)

// A server is a Berth process, and the endpoint at which the user reaches it.
type server struct {
	endpoint
	pid int
}

// serve starts Berth on a cluster, whose name there is "sandbox".
func (b *bench) serve(c *sandbox.Cluster, flags ...string) (*server, error) {
	berth, err := harness.Start(harness.Options{Kubeconfigs: []string{c.Kubeconfig}, Args: flags})
	if err != nil {
		return nil, err
	}
	b.cleanups = append(b.cleanups, berth.Stop)
	return &server{endpoint{address: strings.TrimPrefix(berth.URL, "http://"), token: berth.As(user).Bearer}, berth.PID()}, nil
}

// peakMemory is the most memory that the process has had resident, in MB. It needs Linux.
func (s *server) peakMemory() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		return 0, fmt.Errorf("measure Berth's memory: %w", err)
	}
	_, figure, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return 0, errors.New("measure Berth's memory: the kernel reports no peak")
	}
	var kibibytes float64
	_, err = fmt.Sscan(figure, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}

// actionPath is Berth's route for an action on a Deployment.
func actionPath(action, namespace, name string) string {
	return fmt.Sprintf("/k8s/cluster/sandbox/Deployment/group/apps/version/v1/%s/ns/%s/name/%s", action, namespace, name)
}
