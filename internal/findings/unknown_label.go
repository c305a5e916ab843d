package findings

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/duke-git/lancet/v2/slice"
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/provision"
	"berth/internal/scheduling/state"
)

var unknownLabel = &rule{
	code: problem.UnknownLabel, idle: true, check: checkUnknownLabel, fixes: fixUnknownLabel,
	title: i18n.T("A rule names a label that no node has"),
	why:   i18n.T("The rule is mistyped or out of date: it does nothing, or leaves the pods no node."),
}

// An unknownRequirement is met by no node, and by none that a pool could add.
type unknownRequirement struct {
	detail i18n.Text
	// meant is what it is likely a typo for, or nil.
	meant *state.Requirement
}

// unknown is nil for a requirement that is met.
func (s *subject) unknown(r state.Requirement) *unknownRequirement {
	if state.Satisfies(r, "", false) {
		return nil
	}
	return s.cluster.labels.Get(state.FormatRequirement(r), func() *unknownRequirement {
		onNode := func(value string) bool { return state.Satisfies(r, value, true) }
		inPool := func(pool state.Pool) bool {
			return provision.NewPool(s.Snapshot, &pool).Unlimited().Offer([]corev1.NodeSelector{state.AllOf(r)}, nil) != nil
		}
		if slices.ContainsFunc(s.Snapshot.Topology(r.Key).Values, onNode) || slices.ContainsFunc(s.Snapshot.Objects.Pools, inPool) {
			return nil
		}
		detail, meant := preview.Diagnose(s.Snapshot, r)
		if meant != nil && meant.Key == r.Key && (hasSimilarValues(r.Key) || differInDigits(r.Values[0], meant.Values[0])) {
			return &unknownRequirement{detail: i18n.T("no node has label %s", state.FormatRequirement(r))}
		}
		return &unknownRequirement{detail, meant}
	})
}

// hasSimilarValues reports whether a label's real values are a letter or two apart, as amd64 and arm64 are, so that one is no typo for another.
func hasSimilarValues(key string) bool {
	_, name, _ := strings.Cut(key, "/")
	return strings.HasPrefix(name, "instance-") || slices.Contains([]string{"arch", "zone", "region", "hostname"}, name)
}

// differInDigits reports whether two words are alike but for their numbers, as those of a series are.
func differInDigits(a, b string) bool {
	return slices.Equal(strings.FieldsFunc(a, unicode.IsDigit), strings.FieldsFunc(b, unicode.IsDigit))
}

// A labelUse is a place in a template that names an unknown label.
type labelUse struct {
	*unknownRequirement
	severity Severity
	// fix gives the edits that correct or drop it, or none.
	fix func(context.Context) []preview.Fix
}

// unknownLabels gives each use the severity that it has unless it is a typo, which is always a warning. With none, it is left out.
func (s *subject) unknownLabels() (uses []labelUse) {
	// A DaemonSet may wait for a kind of node, and an unknown pool may bring the label.
	onlyTypos := s.isDaemonSet() || s.Snapshot.Objects.PoolsUnknown
	note := func(r state.Requirement, severity Severity, fix func(context.Context, *state.Requirement) []preview.Fix) {
		unknown := s.unknown(r)
		switch {
		case unknown == nil:
			return
		case unknown.meant != nil:
			severity = Warning
		case onlyTypos || severity == "":
			return
		}
		uses = append(uses, labelUse{unknown, severity, func(ctx context.Context) []preview.Fix { return fix(ctx, unknown.meant) }})
	}
	s.eachNodeRequirement(note)
	s.eachTopologyKey(note)
	return uses
}

// A labelVisitor is given a requirement, how much it matters, and what fixes it once it is known what was meant.
type labelVisitor func(state.Requirement, Severity, func(ctx context.Context, meant *state.Requirement) []preview.Fix)

func (s *subject) eachNodeRequirement(visit labelVisitor) {
	spec := s.Side.Template
	required := func(r state.Requirement, term int, severity Severity) {
		visit(r, severity, func(ctx context.Context, _ *state.Requirement) []preview.Fix {
			return s.FixRequirement(ctx, plugins.NodeRequirement{Requirement: r, Term: term})
		})
	}
	for _, r := range state.AsRequirements(spec.NodeSelector) {
		required(r, plugins.InNodeSelector, Warning)
	}
	terms, severity := state.RequiredNodeTerms(spec), Warning
	if len(terms) > 1 { // one term is often for another cloud, or an older label
		severity = ""
	}
	for i, term := range terms {
		for _, r := range term.MatchExpressions {
			required(r, i, severity)
		}
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return
	}
	for i, term := range spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		for _, r := range term.Preference.MatchExpressions {
			visit(r, Info, func(_ context.Context, meant *state.Requirement) []preview.Fix {
				return fixPreference(r, meant, i, term.Weight)
			})
		}
	}
}

func fixPreference(r state.Requirement, meant *state.Requirement, term int, weight int32) []preview.Fix {
	edit := func(verb string, r *state.Requirement) patch.Edit {
		e := preview.EditOf(verb, "node_affinity", r)
		e.Rule["term"], e.Rule["weight"] = int64(term), int64(weight)
		return e
	}
	switch typed := state.FormatRequirement(r); {
	case meant == nil:
		return []preview.Fix{{Summary: i18n.T("Drop the preference for %s.", typed), Edits: []patch.Edit{edit(patch.Delete, &r)}}}
	case meant.Key == r.Key:
		return correction(typed, state.FormatRequirement(*meant), edit(patch.Update, meant))
	default:
		return correction(typed, state.FormatRequirement(*meant), edit(patch.Add, meant), edit(patch.Delete, &r))
	}
}

func correction(typed, meant string, edits ...patch.Edit) []preview.Fix {
	return []preview.Fix{{Summary: i18n.Sentence(i18n.T("correct %s to %s", typed, meant)), Edits: edits}}
}

func (s *subject) eachTopologyKey(visit labelVisitor) {
	// row gives an edit of the rule, with a key of its own.
	key := func(typed string, hard bool, row func(verb string) patch.Edit) {
		severity := Info
		if hard {
			severity = Warning
		}
		visit(state.Exists(typed), severity, func(_ context.Context, meant *state.Requirement) []preview.Fix {
			if meant == nil {
				return nil
			}
			corrected := row(patch.Add)
			corrected.Rule["topologyKey"] = meant.Key
			return correction(typed, meant.Key, row(patch.Delete), corrected)
		})
	}
	spec := s.Side.Template
	for _, c := range spec.TopologySpreadConstraints {
		key(c.TopologyKey, c.WhenUnsatisfiable == corev1.DoNotSchedule, func(verb string) patch.Edit { return preview.EditOf(verb, "topology_spread", &c) })
	}
	terms := func(section string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for _, term := range required {
			key(term.TopologyKey, true, func(verb string) patch.Edit { return preview.EditOf(verb, section, &term) })
		}
		for _, term := range preferred {
			key(term.PodAffinityTerm.TopologyKey, false, func(verb string) patch.Edit {
				e := preview.EditOf(verb, section, &term.PodAffinityTerm)
				e.Rule["weight"] = int64(term.Weight)
				return e
			})
		}
	}
	if a := spec.Affinity; a != nil && a.PodAffinity != nil {
		terms("pod_affinity", state.RequiredAffinity(spec), a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		terms("pod_anti_affinity", state.RequiredAntiAffinity(spec), a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func checkUnknownLabel(_ context.Context, s *subject) (Severity, i18n.Text) {
	uses := s.unknownLabels()
	if len(uses) == 0 {
		return none()
	}
	slices.SortStableFunc(uses, func(a, b labelUse) int { return a.severity.rank() - b.severity.rank() })
	var details []i18n.Text
	for _, use := range firstFew(slice.UniqueBy(uses, func(use labelUse) *unknownRequirement { return use.unknownRequirement })) {
		details = append(details, use.detail)
	}
	return uses[0].severity, i18n.Sentence(i18n.Join(details))
}

func fixUnknownLabel(ctx context.Context, s *subject, msg i18n.Text) ([]preview.Fix, i18n.Text) {
	otherwise := i18n.AndThen(msg, i18n.T("Give the nodes that label, or change the rule."))
	var all preview.Fix
	for _, use := range s.unknownLabels() {
		fixes := use.fix(ctx)
		if len(fixes) == 0 {
			return nil, otherwise
		}
		all = both(all, fixes[0])
	}
	return []preview.Fix{all}, otherwise
}
