// Package doctor checks what Berth needs of each cluster, and writes the RBAC objects that are missing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// stranger is the name tried when no user is given.
const stranger = "berth-doctor"

var self = k8s.Caller{AsKubeconfig: true}

// A Verdict says how much a finding matters.
type Verdict string

// The verdicts. Only Fail makes a cluster unhealthy.
const (
	OK   Verdict = "ok"
	Note Verdict = "note"
	Fail Verdict = "FAIL"
)

// A Finding is the outcome of one check.
type Finding struct {
	Verdict Verdict
	Msg     string
}

// A Report holds the findings on one cluster, or on sign-in.
type Report struct {
	Title    string
	Findings []Finding

	user    string
	missing []k8s.Access
}

// Examine checks every cluster at once, and that each of the users can be impersonated there.
func Examine(ctx context.Context, registry *k8s.Registry, workloads *inventory.Workloads, users []k8s.Caller) []*Report {
	var reports []*Report
	var examining sync.WaitGroup
	for _, status := range registry.Statuses(ctx, self) {
		r := &Report{Title: status.Name}
		reports = append(reports, r)
		if !status.Ready {
			r.add(Fail, "not reachable: %s", status.Msg)
			continue
		}
		r.add(OK, "reachable, Kubernetes %s", status.Version)
		examining.Go(func() {
			if err := r.examine(ctx, registry, workloads, users); err != nil {
				r.add(Fail, "%s", err)
			}
		})
	}
	examining.Wait()
	return reports
}

func (r *Report) examine(ctx context.Context, registry *k8s.Registry, workloads *inventory.Workloads, users []k8s.Caller) error {
	c, err := registry.Cluster(self, r.Title)
	if err != nil {
		return err
	}
	if r.user, err = c.Self(ctx, self); err == nil {
		r.add(OK, "the kubeconfig signs in as %s", r.user)
	} else {
		r.add(Note, "the cluster does not say whom the kubeconfig signs in as: %s", err)
	}
	served, err := c.Served(ctx, self)
	if err != nil {
		return err
	}
	if len(served.Down) > 0 {
		r.add(Note, "these API groups do not answer: %s", strings.Join(served.Down, ", "))
	}
	for _, n := range needs(served, workloads) {
		if err := r.checkRights(ctx, c, n); err != nil {
			return err
		}
	}
	return r.checkImpersonation(ctx, c, users, workloads.Resources(served))
}

func (r *Report) checkImpersonation(ctx context.Context, c *k8s.Cluster, users []k8s.Caller, workloads []k8s.Resource) error {
	named := len(users) > 0
	if !named {
		users = []k8s.Caller{{User: stranger}}
	}
	for _, user := range users {
		_, refusal := c.Self(ctx, user)
		if refusal == nil {
			r.add(OK, "impersonation is honoured (tried as %s)", describeUser(user))
			if err := r.checkSharedUser(ctx, c, user, workloads); err != nil {
				return err
			}
			continue
		}
		missing, err := lacking(ctx, c, impersonationOf(user))
		switch {
		case err != nil:
			return err
		case len(missing) == 0 || !problem.Is(refusal, problem.Forbidden):
			r.add(Fail, "impersonation does not work: %s", refusal)
		case named:
			r.add(Fail, "impersonation: may not impersonate %s", describe(missing))
			r.missing = append(r.missing, missing...)
		default:
			r.add(Note, "impersonation: may not impersonate just anyone; check a user, and get the binding, with --user NAME")
		}
	}
	return nil
}

func (r *Report) add(verdict Verdict, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{verdict, fmt.Sprintf(format, args...)})
}

// Healthy reports whether no check failed.
func (r *Report) Healthy() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Verdict == Fail })
}

// String is the report as printed: the findings, then the manifest that grants what is missing.
func (r *Report) String() string {
	var out strings.Builder
	fmt.Fprintln(&out, r.Title)
	for _, finding := range r.Findings {
		fmt.Fprintf(&out, "  %-4s  %s\n", finding.Verdict, finding.Msg)
	}
	if binding := r.Binding(); binding != "" {
		fmt.Fprintf(&out, "\n# A cluster administrator can grant what is missing with kubectl apply:\n%s", binding)
	}
	return out.String()
}
