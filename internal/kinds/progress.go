package kinds

import "cmp"

// StatusPaths says where a kind reports its pods, where that differs from a Deployment.
type StatusPaths struct {
	Current   string `yaml:"current"`
	Updated   string `yaml:"updated"`
	Ready     string `yaml:"ready"`
	Available string `yaml:"available"`
	// Outdated is a list of the pods yet to be updated, for a kind that has no count of the others.
	Outdated string `yaml:"outdated"`
	// Observed is the generation that the status describes. Where it is given, a status without it does not count.
	Observed string `yaml:"observed"`
	// Settled must hold too for a rollout to be done.
	Settled Condition `yaml:"settled"`
	// None is set where the status does not tell how far a rollout has come.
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
	// False if the kind has no status that Berth can read, so that done says nothing.
	Reported bool `json:"reported" validate:"required"`
	// The controller has seen the latest spec, and every pod that it will update is updated and available.
	Done bool `json:"done" validate:"required"`
} // @name Progress

// Progress reads the object's status.
func (o *Object) Progress() Progress {
	paths := o.Kind.Status
	if paths.None {
		return Progress{Replicas: o.Replicas(), Style: o.Style()}
	}
	count := func(path, usual string) int {
		number, _ := intAt(o.Content, cmp.Or(path, usual))
		return number * o.groupSize()
	}
	p := Progress{
		Replicas:  o.Replicas(),
		Current:   count(paths.Current, "status.replicas"),
		Updated:   count(paths.Updated, "status.updatedReplicas"),
		Ready:     count(paths.Ready, "status.readyReplicas"),
		Available: count(paths.Available, "status.availableReplicas"),
		Style:     o.Style(),
		Reported:  o.reportsPods(),
	}
	if !p.Reported && paths.Observed != "" {
		return Progress{Replicas: p.Replicas, Style: p.Style}
	}
	if paths.Outdated != "" {
		outdated, _ := lookup(o.Content, paths.Outdated).([]any)
		p.Updated = max(0, p.Replicas-len(outdated))
	}
	if !p.Reported {
		// A Job wants no fixed number of pods, but those that it has started should run.
		p.Missing = max(0, p.Current-p.Ready)
		return p
	}
	p.Missing = max(0, p.Replicas-p.Ready)
	toUpdate := p.Replicas - o.Pods(Partition)
	if p.Style == Never {
		toUpdate = 0
	}
	p.Done = o.Observed() && paths.Settled.holds(o.Content) && p.Updated >= toUpdate && p.Available >= p.Replicas && p.Current <= p.Replicas
	return p
}

func (o *Object) reportsPods() bool {
	if o.Kind.Class != Workload || o.Kind.Pods == OnDemand {
		return false
	}
	if observed := o.Kind.Status.Observed; observed != "" {
		return lookup(o.Content, observed) != nil
	}
	// Zero counts are omitted, so any sign of a controller will do. A custom kind may have none running.
	return o.Kind.BuiltIn || lookup(o.Content, "status.observedGeneration") != nil || lookup(o.Content, cmp.Or(o.Kind.Status.Current, "status.replicas")) != nil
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
