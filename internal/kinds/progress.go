package kinds

import (
	"cmp"
	"time"
)

// StatusPaths says where a kind reports its pods, where that differs from a Deployment.
type StatusPaths struct {
	Current   string `yaml:"current"`
	Updated   string `yaml:"updated"`
	Ready     string `yaml:"ready"`
	Available string `yaml:"available"`
	// Outdated is a list of the pods yet to be updated, for a kind that has no count of the others.
	Outdated string `yaml:"outdated"`
	// Observed is the generation that the status describes. Where it is given, a status without it gives only counts.
	Observed string `yaml:"observed"`
	// Settled must hold too for a rollout to be done.
	Settled Condition `yaml:"settled"`
	// Done is the controller's own word that a rollout has finished, whatever the counts are.
	Done Condition `yaml:"done"`
	// HeadReady adds one to the counts, for a pod that they leave out.
	HeadReady Condition `yaml:"headReady"`
	// CountsOnly is set where the status counts pods, and does not tell old ones from new.
	CountsOnly     bool      `yaml:"countsOnly"`
	CountsOnlyWhen Condition `yaml:"countsOnlyWhen"`
	// None is set where the status does not count pods.
	None bool `yaml:"none"`
}

// Progress is how far the controller says it has come.
type Progress struct {
	// Pods wanted.
	Replicas int `json:"replicas" validate:"required"`
	// Pods that exist, old and new.
	Current   int `json:"current" validate:"required"`
	Updated   int `json:"updated" validate:"required"`
	Ready     int `json:"ready" validate:"required"`
	Available int `json:"available" validate:"required"`
	// Wanted pods that are not ready.
	Missing int   `json:"missing" validate:"required"`
	Style   Style `json:"style" validate:"required"`
	// False if the status does not say how many pods are ready.
	Counted bool `json:"counted" validate:"required"`
	// False if the status does not tell how far a rollout has come, so that updated and done say nothing.
	Reported bool `json:"reported" validate:"required"`
	// The controller has seen the latest spec, and every pod that it will update is updated and available.
	Done bool `json:"done" validate:"required"`
} // @name Progress

// Unmade is how many pods the controller has yet to make, as far as the status tells. A rollout that surges makes one next.
func (p Progress) Unmade() int {
	if !p.Counted || !p.Reported || p.Done {
		return 0
	}
	return max(0, p.Replicas-p.Current, min(1, p.Replicas-p.Updated))
}

// Progress reads the object's status.
func (o *Object) Progress() Progress {
	paths := &o.Kind.Status
	p := Progress{Replicas: o.Replicas(), Style: o.Style(), Counted: o.countsPods()}
	if paths.None || !p.Counted && paths.Observed != "" {
		return p
	}
	o.readCounts(&p)
	if !p.Counted {
		// A Job wants no fixed number of pods, but those that it has started should run.
		p.Missing = max(0, p.Current-p.Ready)
		return p
	}
	p.Missing = max(0, p.Replicas-p.Ready)
	if p.Reported = o.reportsRollout(); !p.Reported {
		p.Updated = 0
		return p
	}
	p.Done = o.Observed() && (paths.Done.met(o.Content) || paths.Settled.holds(o.Content) && o.rolledOut(&p))
	return p
}

func (o *Object) readCounts(p *Progress) {
	paths, head := &o.Kind.Status, 0
	if paths.HeadReady.met(o.Content) {
		head = 1
	}
	count := func(path, usual string) int {
		number, _ := intAt(o.Content, cmp.Or(path, usual))
		return number*o.groupSize() + head
	}
	p.Current, p.Updated = count(paths.Current, "status.replicas"), count(paths.Updated, "status.updatedReplicas")
	p.Ready, p.Available = count(paths.Ready, "status.readyReplicas"), count(paths.Available, "status.availableReplicas")
	if paths.Outdated != "" {
		outdated, _ := lookup(o.Content, paths.Outdated).([]any)
		p.Updated = max(0, p.Replicas-len(outdated))
	}
}

func (o *Object) rolledOut(p *Progress) bool {
	toUpdate := p.Replicas - o.Pods(Partition)
	if p.Style == Never {
		toUpdate = 0
	}
	return p.Updated >= toUpdate && p.Available >= p.Replicas && p.Current <= p.Replicas
}

func (o *Object) countsPods() bool {
	paths := &o.Kind.Status
	if o.Kind.Class != Workload || o.Kind.Pods == OnDemand || paths.None {
		return false
	}
	// Zero counts are omitted, so any sign of a controller will do. A custom kind may have none running.
	return o.Kind.BuiltIn || lookup(o.Content, cmp.Or(paths.Observed, "status.observedGeneration")) != nil ||
		lookup(o.Content, cmp.Or(paths.Current, "status.replicas")) != nil
}

func (o *Object) reportsRollout() bool {
	paths := &o.Kind.Status
	return !paths.CountsOnly && !paths.CountsOnlyWhen.met(o.Content) && (paths.Observed == "" || lookup(o.Content, paths.Observed) != nil)
}

// RefusedInRollout reports whether this is a Deployment that has more than one template in play, and is refused pods.
func (o *Object) RefusedInRollout() bool {
	return o.Kind.BuiltIn && o.Kind.Kind == "Deployment" && o.Annotation("deployment.kubernetes.io/revision") != "1" &&
		lookup(o.Content, "status.conditions[ReplicaFailure]") != nil && lookup(o.Content, "status.conditions[Progressing].reason") != "NewReplicaSetAvailable"
}

// A Failure is a condition by which a controller says that it does not get on.
type Failure struct {
	Reason, Message string
	Since           time.Time
}

// Failures lists those of the present spec: pods are refused, or the rollout is past its deadline.
func (o *Object) Failures() (all []Failure) {
	for _, failed := range []struct{ condition, field, value string }{{"ReplicaFailure", "status", "True"}, {"Progressing", "reason", "ProgressDeadlineExceeded"}} {
		field := func(name string) string {
			value, _ := lookup(o.Content, "status.conditions["+failed.condition+"]."+name).(string)
			return value
		}
		if field(failed.field) == failed.value && o.Observed() {
			since, _ := time.Parse(time.RFC3339, field("lastTransitionTime")) // a condition may have no time
			all = append(all, Failure{field("reason"), field("message"), since})
		}
	}
	return all
}

// Observed reports whether the status describes the present spec.
func (o *Object) Observed() bool {
	generation, _ := intAt(o.Content, "metadata.generation")
	seen := lookup(o.Content, cmp.Or(o.Kind.Status.Observed, "status.observedGeneration")) // Argo Rollouts writes it as a string
	if seen == nil {
		return !o.Kind.BuiltIn
	}
	amount, ok := ParseAmount(seen)
	return !ok || int(amount.Number) >= generation
}
