package rename

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/problem"
)

const maxNameLength = 48

// A Renamer renames the members of one control plane on behalf of one caller.
type Renamer struct {
	client  karmada.Client
	cluster *k8s.Cluster
	caller  k8s.Caller
	lock    *k8s.Lease
}

// New returns a Renamer, if the cluster is a Karmada control plane.
func New(ctx context.Context, cluster *k8s.Cluster, caller k8s.Caller) (*Renamer, error) {
	client, err := karmada.Connect(ctx, cluster, caller)
	if err != nil {
		return nil, err
	}
	lock, err := cluster.Lease(caller, recordNamespace, recordName)
	return &Renamer{client: client, cluster: cluster, caller: caller, lock: lock}, err
}

// Plan says what Run would do, and writes nothing. For a rename that has begun it gives the progress.
func (r *Renamer) Plan(ctx context.Context, from string, request Request) (*Rename, error) {
	plan, _, err := r.prepare(ctx, from, request)
	return plan, r.cluster.Explain(r.caller, err)
}

// Run starts a rename or resumes it, and returns when it is done or has stopped. Once begun it no longer
// depends on ctx: a closed connection must not leave the scheduling of a whole fleet suspended.
func (r *Renamer) Run(ctx context.Context, from string, request Request, confirmed bool) (*Rename, error) {
	plan, err := r.Plan(ctx, from, request)
	if err != nil || plan.State == Done {
		return plan, err
	}
	if err := plan.refusal(); err != nil {
		return nil, err
	}
	if !confirmed {
		return nil, plan.needsConfirmation()
	}
	return r.exclusively(ctx, func(ctx context.Context) (*Rename, error) {
		// Until the lock was held, another replica could have begun or finished.
		plan, j, err := r.prepare(ctx, from, request)
		if err != nil || plan.State == Done {
			return plan, err
		}
		if err := plan.refusal(); err != nil {
			return nil, err
		}
		return (&run{Renamer: r, journal: j}).proceed(ctx, request.Pause)
	})
}

// Rollback undoes a rename that has not passed the point of no return, or resumes undoing it.
// A dry run only says whether it could.
func (r *Renamer) Rollback(ctx context.Context, from string, dryRun bool) (*Rename, error) {
	if rename, err := r.prepareRollback(ctx, from); err != nil {
		return nil, r.cluster.Explain(r.caller, err)
	} else if dryRun {
		return rename.describe(Planned), nil
	}
	return r.exclusively(ctx, func(ctx context.Context) (*Rename, error) {
		rename, err := r.prepareRollback(ctx, from)
		if err != nil {
			return nil, err
		}
		return rename.proceed(ctx, false)
	})
}

// Status describes an unfinished rename from or to a name, or else the finished one that took the name away.
func (r *Renamer) Status(ctx context.Context, member string) (*Rename, error) {
	status, err := r.status(ctx, member)
	return status, r.cluster.Explain(r.caller, err)
}

func (r *Renamer) status(ctx context.Context, member string) (*Rename, error) {
	j, err := r.readJournal(ctx)
	if err != nil {
		return nil, err
	}
	if j != nil && (j.From == member || j.To == member) {
		return r.progress(ctx, j)
	}
	clusters, err := r.client.Clusters(ctx)
	if err != nil {
		return nil, err
	}
	if done := finished(clusters, member); done != nil {
		return done, nil
	}
	return nil, problem.New(problem.NotFound, "no rename of the member %q is under way", member)
}

// Mark says on a member that it is being renamed. A caller who may not read the journal is not told.
func Mark(ctx context.Context, client karmada.Client, members []karmada.Member) {
	j, _ := (&Renamer{client: client}).readJournal(ctx)
	for i, member := range members {
		if j != nil && (member.Name == j.From || member.Name == j.To) {
			members[i].Renaming = &karmada.Renaming{From: j.From, To: j.To}
		}
	}
}

// prepare returns the plan, and the journal from which to carry it out.
func (r *Renamer) prepare(ctx context.Context, from string, request Request) (*Rename, *journal, error) {
	request.To = strings.TrimSpace(request.To)
	if err := checkName(from, request.To); err != nil {
		return nil, nil, err
	}
	j, err := r.readJournal(ctx)
	if err != nil {
		return nil, nil, err
	}
	if j != nil && j.From == from && j.To == request.To && !j.RollingBack {
		progress, err := r.progress(ctx, j)
		return progress, j, err
	}
	return r.survey(ctx, from, request, j)
}

func checkName(from, to string) error {
	switch {
	case to == "":
		return problem.InField(problem.Invalid, "to", "give the member's new name")
	case to == from:
		return problem.InField(problem.Invalid, "to", "the member has that name already")
	case len(to) > maxNameLength || len(validation.IsDNS1123Label(to)) > 0:
		return problem.InField(problem.Invalid, "to",
			"a member's name is at most %d lower-case letters, digits and hyphens, and begins and ends with a letter or digit", maxNameLength)
	}
	return nil
}

func (r *Renamer) progress(ctx context.Context, j *journal) (*Rename, error) {
	running, err := r.lock.Held(ctx)
	if err != nil {
		return nil, err
	}
	if running {
		return j.describe(Running), nil
	}
	return j.describe(Stopped), nil
}

// refusal turns a plan's blockers into an error that carries the plan.
func (plan *Rename) refusal() error {
	if len(plan.Blockers) == 0 {
		return nil
	}
	first := plan.Blockers[0]
	refusal := &problem.Error{Reason: problem.Conflict, Msg: first.Msg}
	if len(plan.Blockers) > 1 {
		refusal = problem.New(problem.Conflict, "%s That is the first of %d reasons not to start; a dry run lists them all.", first.Msg, len(plan.Blockers))
	}
	if reason, special := blockerReasons[first.Code]; special {
		refusal.Reason = reason
	}
	refusal.Data = plan
	return refusal
}

func (plan *Rename) needsConfirmation() error {
	refusal := problem.New(problem.NeedsConfirmation,
		"renaming %s to %s suspends Karmada's scheduling for every member until it is done; send it with confirm=true to go ahead", plan.From, plan.To)
	refusal.Data = plan
	return refusal
}
