package admission

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/scheduling/state"
)

// A Delta is what admission did to one pod beyond what a Chain foresees: the work of webhooks and
// of optional plugins. It is assumed that they will do the same to the next. Nil adds nothing.
type Delta struct{ got, foreseen *state.Pod }

// NewDelta compares a pod that the cluster admitted with what a Chain makes of that pod's template.
func NewDelta(got, foreseen *state.Pod) *Delta { return &Delta{got, foreseen} }

// perPodLabels differ from one replica to the next.
var perPodLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
}

func (d *Delta) addedLabels() map[string]string {
	labels := d.got.Labels.Map()
	maps.DeleteFunc(labels, func(key, _ string) bool { return d.foreseen.Labels.Has(key) || slices.Contains(perPodLabels, key) })
	return labels
}

// IsEmpty is true only if applyTo would change no pod. It must look at each field that applyTo does.
func (d *Delta) IsEmpty() bool {
	got, foreseen := &d.got.Spec, &d.foreseen.Spec
	return got.SchedulerName == foreseen.SchedulerName && maps.Equal(got.NodeSelector, foreseen.NodeSelector) &&
		slices.Equal(d.got.Requests, d.foreseen.Requests) && slices.Equal(d.got.HostPorts(), d.foreseen.HostPorts()) &&
		reflect.DeepEqual(got.Affinity, foreseen.Affinity) && len(added(got.TopologySpreadConstraints, foreseen.TopologySpreadConstraints, spreadID)) == 0 &&
		len(added(got.Tolerations, foreseen.Tolerations, encode[corev1.Toleration])) == 0 && len(d.addedLabels()) == 0
}

func spreadID(s corev1.TopologySpreadConstraint) string {
	return s.TopologyKey + string(s.WhenUnsatisfiable)
}

func (d *Delta) applyTo(pod *corev1.Pod) {
	if d == nil {
		return
	}
	got, foreseen, spec := d.got.Spec.DeepCopy(), &d.foreseen.Spec, &pod.Spec
	fillIn(&pod.Labels, d.addedLabels())

	maps.DeleteFunc(got.NodeSelector, func(key, value string) bool {
		was, found := foreseen.NodeSelector[key]
		return found && was == value
	})
	fillIn(&got.NodeSelector, spec.NodeSelector)
	spec.NodeSelector = got.NodeSelector
	spec.Tolerations = append(spec.Tolerations, added(got.Tolerations, foreseen.Tolerations, encode[corev1.Toleration])...)
	spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints,
		added(got.TopologySpreadConstraints, slices.Concat(foreseen.TopologySpreadConstraints, spec.TopologySpreadConstraints), spreadID)...)
	if cmp.Or(got.SchedulerName, corev1.DefaultSchedulerName) != cmp.Or(foreseen.SchedulerName, corev1.DefaultSchedulerName) {
		spec.SchedulerName = got.SchedulerName
	}
	d.addResources(spec)
	addPodTerms(got, foreseen, spec)
	if d.got.Owner.Kind != "DaemonSet" { // its controller replaces the node affinity of its pods
		addNodeTerms(got, foreseen, spec)
	}
}

// added lists the values whose identity is not among those foreseen.
func added[T any](got, foreseen []T, identity func(T) string) []T {
	known := identities(foreseen, identity)
	return slices.DeleteFunc(slices.Clone(got), func(one T) bool { return known[identity(one)] })
}

func identities[T any](values []T, identity func(T) string) map[string]bool {
	all := make(map[string]bool, len(values))
	for _, value := range values {
		all[identity(value)] = true
	}
	return all
}

// encode is equal for API values that mean the same: it does not tell an empty list from none.
func encode[T any, P interface {
	*T
	Marshal() ([]byte, error)
}](value T) string {
	encoded, _ := P(&value).Marshal() // generated code that cannot fail
	return string(encoded)
}

// addResources books what injected containers request as overhead, which adds to any total.
func (d *Delta) addResources(spec *corev1.PodSpec) {
	for _, got := range d.got.Requests {
		if extra := (state.Resource{Name: got.Name, Value: got.Value - d.foreseen.Requests.Of(got.Name)}); extra.Value != 0 {
			total := extra.Quantity()
			total.Add(spec.Overhead[got.Name])
			delete(spec.Overhead, got.Name)
			fillIn(&spec.Overhead, corev1.ResourceList{got.Name: *total})
		}
	}
	if ports := added(d.got.HostPorts(), d.foreseen.HostPorts(), encode[corev1.ContainerPort]); len(ports) > 0 {
		spec.Containers = append(spec.Containers, corev1.Container{Ports: ports})
	}
}

// unfolded is a term without what foldLabelKeys put into it.
func unfolded(term corev1.PodAffinityTerm) corev1.PodAffinityTerm {
	if term.LabelSelector = term.LabelSelector.DeepCopy(); term.LabelSelector != nil {
		term.LabelSelector.MatchExpressions = slices.DeleteFunc(term.LabelSelector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
			return slices.Contains(term.MatchLabelKeys, r.Key) || slices.Contains(term.MismatchLabelKeys, r.Key)
		})
	}
	return term
}

func addPodTerms(got, foreseen, spec *corev1.PodSpec) {
	identity := func(term corev1.PodAffinityTerm) string { return encode(unfolded(term)) }
	for _, term := range added(state.RequiredAffinity(got), state.RequiredAffinity(foreseen), identity) {
		terms := &ensure(&ensure(&spec.Affinity).PodAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, unfolded(term))
	}
	for _, term := range added(state.RequiredAntiAffinity(got), state.RequiredAntiAffinity(foreseen), identity) {
		terms := &ensure(&ensure(&spec.Affinity).PodAntiAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, unfolded(term))
	}
}

// addNodeTerms requires, on top of each term, what admission had required on top of the old ones.
func addNodeTerms(got, foreseen, spec *corev1.PodSpec) {
	var foreseenRequirements []state.Requirement
	for _, term := range state.RequiredNodeTerms(foreseen) {
		foreseenRequirements = append(foreseenRequirements, term.MatchExpressions...)
	}
	known, seen := identities(foreseenRequirements, encode[state.Requirement]), map[string]bool{}
	own := state.RequiredNodeTerms(spec)
	if len(own) == 0 {
		own = []corev1.NodeSelectorTerm{{}}
	}
	var product []corev1.NodeSelectorTerm
	for _, term := range state.RequiredNodeTerms(got) {
		extra := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(r state.Requirement) bool { return known[encode(r)] })
		if len(extra) == 0 {
			return
		}
		// A webhook adds the same to every term, which must not multiply them.
		identity := encode(corev1.NodeSelectorTerm{MatchExpressions: extra})
		if seen[identity] {
			continue
		}
		seen[identity] = true
		for _, mine := range own {
			mine.MatchExpressions = slices.Concat(mine.MatchExpressions, extra)
			product = append(product, mine)
		}
	}
	if product != nil {
		ensure(&ensure(&spec.Affinity).NodeAffinity).RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: product}
	}
}

func ensure[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
