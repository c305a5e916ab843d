package kinds

import (
	"slices"
	"strconv"
	"strings"
)

// Allowlist is what Berth reads of the object: what configs/allowlist.yaml gives its kind, and for a workload, the paths of its row.
func (o *Object) Allowlist() Allowlist {
	own := slices.Concat(allowed("object"), allowed("kinds").ofKey(o.Kind.GroupKind().String()))
	if o.Kind.Class != Workload || o.Kind.byShape() && len(o.Templates) == 0 {
		return own
	}
	row := &rowPaths{list: slices.Concat(own, allowed("workload"))}
	row.addKind(o.Kind)
	specs := o.Kind.Templates
	if o.Kind.byShape() {
		for _, t := range o.Templates {
			specs = append(specs, TemplateSpec{Path: pattern(t.Path)})
		}
	}
	for i := range specs {
		// Its paths are patterns, so it stands for every template of the spec.
		anchor := ParsePath(specs[i].Path)
		row.addTemplate(&Template{Path: anchor.Join(specs[i].PodSpec), anchor: anchor, spec: &specs[i], object: o})
	}
	return row.list
}

// StepsAllowlist is what a snapshot may hold of the steps of a canary.
func StepsAllowlist() Allowlist { return allowed("steps") }

// rowPaths collects the paths that a row names.
type rowPaths struct{ list Allowlist }

func (r *rowPaths) add(what Allowlist, path Path) { r.list = append(r.list, what.at(path)...) }

// addBelow skips a dotted path that the row leaves empty.
func (r *rowPaths) addBelow(what Allowlist, base Path, dotted ...string) {
	for _, path := range dotted {
		if path != "" {
			r.add(what, base.Join(path))
		}
	}
}

// addChoices takes words of the form "path|path|number".
func (r *rowPaths) addChoices(base Path, words ...string) {
	for _, choices := range words {
		for choice := range strings.SplitSeq(choices, "|") {
			if _, err := strconv.Atoi(choice); err != nil {
				r.addBelow(allowLeaf, base, choice)
			}
		}
	}
}

func (r *rowPaths) addTests(base Path, conditions ...Condition) {
	for _, test := range slices.Concat(conditions...) {
		path, _, _ := strings.Cut(test, "=")
		r.addBelow(allowLeaf, base, strings.Trim(path, "!"))
	}
}

// addPlaceholders finds those of the form {$.path} in the words of a value.
func (r *rowPaths) addPlaceholders(values ...any) {
	for _, value := range values {
		if words, isWords := value.(map[string]string); isWords {
			for _, word := range words {
				r.addPlaceholders(word)
			}
		}
		word, _ := value.(string)
		for _, match := range placeholder.FindAllStringSubmatch(word, -1) {
			if strings.HasPrefix(match[1], "$.") {
				r.addBelow(allowLeaf, nil, match[1])
			}
		}
		eachChild(value, func(_, child any) { r.addPlaceholders(child) })
	}
}

func (r *rowPaths) addKind(k *Kind) {
	status := &k.Status
	r.addBelow(allowLeaf, nil, k.Replicas, k.GroupSize, status.Current, status.Updated, status.Ready, status.Available, status.Outdated, status.Observed)
	r.addTests(nil, status.Settled, status.Done, status.HeadReady, status.CountsOnlyWhen)
	for _, update := range k.Updates {
		r.addTests(nil, update.When)
	}
	for _, lock := range slices.Concat(k.Locks, k.Unreadable) {
		r.addTests(nil, lock.When)
		r.addBelow(allowLeaf, nil, lock.Args...)
	}
	for _, path := range k.Fields {
		r.addBelow(allowAll, nil, path)
	}
	if k.Inherits != nil {
		r.addBelow(allowLeaf, nil, k.Inherits.Name)
	}
	if k.Rollout == nil {
		return
	}
	root := ParsePath(k.Rollout.Root)
	r.add(allowLeaf, root)
	r.addBelow(allowLeaf.at(Path{"*"}), root, k.Rollout.OnlyWhenRolling)
	r.addBelow(StepsAllowlist(), root, k.Rollout.Steps)
	for _, key := range k.Rollout.Keys {
		if r.addBelow(allowLeaf, root, key.Path); key.OnlyDefault != nil {
			r.addTests(nil, key.OnlyDefault.When)
		}
	}
}

func (r *rowPaths) addTemplate(t *Template) {
	spec := t.spec
	if spec.Flat {
		r.add(allowed("flatPodSpec"), t.Path)
	} else if r.add(allowed("podSpec"), t.Path); len(t.Path) > 1 {
		r.add(allowed("podMetadata"), t.Path.parent().child("metadata"))
	}
	for end := 1; end <= len(t.Path); end++ {
		if r.addBelow(allowLeaf, t.Path[:end], "replicas"); t.Path[end-1] == "*" {
			r.addBelow(allowLeaf, t.Path[:end], "name", "groupName")
		}
	}
	for _, field := range podFields {
		if !slices.Contains(spec.Omit, field) {
			for _, slot := range t.appendSlots(nil, field) {
				r.add(allowAll, slot.Path)
			}
		}
	}
	for _, layer := range slices.Concat(spec.Under, spec.Over) {
		for _, path := range layer.ReadOnly {
			r.addBelow(allowAll, t.anchor, path)
		}
		r.addTests(nil, layer.Unless)
		r.addPlaceholders(layer.Defaults)
	}
	if container := spec.Container; container != nil {
		r.addBelow(allowed("resources"), t.anchor, container.Resources)
		r.add(allowed(container.Sizing), t.anchor)
	}
	r.addBelow(allowed("ownAntiAffinity"), t.Path, spec.OwnAntiAffinity)
	r.addBelow(allowLeaf.at(Path{"*"}), t.anchor, spec.LabelsFrom...)
	r.addChoices(t.anchor, append([]string{spec.MinReplicas, spec.MaxReplicas}, spec.Replicas...)...)
	r.addTests(t.anchor, spec.Stopped)
	r.addPlaceholders(spec.PodLabels, spec.MoreLabels, spec.DefaultAffinity)
	r.addCreation(t.anchor, &spec.Pod)
}

func (r *rowPaths) addCreation(anchor Path, pod *PodCreation) {
	r.addPlaceholders(pod.Labels, pod.PerPodLabels, pod.Hostname, pod.Subdomain)
	if pod.Owner != nil {
		r.addPlaceholders(pod.Owner.Name)
	}
	r.addTests(anchor, pod.Indexed)
	r.addBelow(allowed("claim"), anchor, pod.EphemeralClaims)
	for _, sidecar := range pod.Sidecars {
		r.addTests(anchor, sidecar.When)
		r.addBelow(allowed("resources"), anchor, sidecar.Resources)
		for _, choices := range sidecar.Requests {
			r.addChoices(anchor, choices)
		}
		for _, choices := range sidecar.Limits {
			r.addChoices(anchor, choices)
		}
	}
	// A test that is made in the parent is among the parent's own.
	for _, uncertainty := range pod.Uncertain {
		r.addTests(anchor, uncertainty.When)
	}
}
