package placement

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Carry is what admission did to one pod beyond what Admission foresees: the work of webhooks and
// of optional plugins. It is assumed that they will do the same to the next. Nil carries nothing.
type Carry struct{ got, foreseen *Pod }

// NewCarry compares a pod that the cluster admitted with what Admission makes of that pod's template.
func NewCarry(got, foreseen *Pod) *Carry { return &Carry{got, foreseen} }

// perPodLabels differ from one replica to the next.
var perPodLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
}

func (c *Carry) applyTo(pod *corev1.Pod) {
	if c == nil {
		return
	}
	got, foreseen, spec := c.got.spec.DeepCopy(), &c.foreseen.spec, &pod.Spec
	labels := c.got.labels.asMap()
	maps.DeleteFunc(labels, func(key, _ string) bool { return c.foreseen.labels.Has(key) || slices.Contains(perPodLabels, key) })
	fillIn(&pod.Labels, labels)

	maps.DeleteFunc(got.NodeSelector, func(key, value string) bool {
		was, found := foreseen.NodeSelector[key]
		return found && was == value
	})
	fillIn(&got.NodeSelector, spec.NodeSelector)
	spec.NodeSelector = got.NodeSelector
	spec.Tolerations = append(spec.Tolerations, added(got.Tolerations, foreseen.Tolerations, func(t corev1.Toleration) any { return t })...)
	spreadID := func(s corev1.TopologySpreadConstraint) any { return s.TopologyKey + string(s.WhenUnsatisfiable) }
	spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints,
		added(got.TopologySpreadConstraints, slices.Concat(foreseen.TopologySpreadConstraints, spec.TopologySpreadConstraints), spreadID)...)
	if cmp.Or(got.SchedulerName, corev1.DefaultSchedulerName) != cmp.Or(foreseen.SchedulerName, corev1.DefaultSchedulerName) {
		spec.SchedulerName = got.SchedulerName
	}
	c.carryResources(spec)
	carryPodTerms(got, foreseen, spec)
	if c.got.owner.Kind != "DaemonSet" { // its controller replaces the node affinity of its pods
		carryNodeTerms(got, foreseen, spec)
	}
}

// added lists the values whose identity is not among those foreseen.
func added[T any](got, foreseen []T, identity func(T) any) []T {
	return slices.DeleteFunc(slices.Clone(got), func(one T) bool {
		return slices.ContainsFunc(foreseen, func(other T) bool { return equality.Semantic.DeepEqual(identity(one), identity(other)) })
	})
}

// carryResources books what injected containers request as overhead, which adds to any total.
func (c *Carry) carryResources(spec *corev1.PodSpec) {
	for _, got := range c.got.requests {
		if extra := (amount{got.name, got.value - c.foreseen.requests.of(got.name)}); extra.value != 0 {
			total := extra.quantity()
			total.Add(spec.Overhead[got.name])
			delete(spec.Overhead, got.name)
			fillIn(&spec.Overhead, corev1.ResourceList{got.name: *total})
		}
	}
	if ports := added(c.got.ports(), c.foreseen.ports(), func(p corev1.ContainerPort) any { return p }); len(ports) > 0 {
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

func carryPodTerms(got, foreseen, spec *corev1.PodSpec) {
	identity := func(term corev1.PodAffinityTerm) any { return unfolded(term) }
	for _, term := range added(requiredAttractions(got), requiredAttractions(foreseen), identity) {
		terms := &made(&made(&spec.Affinity).PodAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, unfolded(term))
	}
	for _, term := range added(requiredRepulsions(got), requiredRepulsions(foreseen), identity) {
		terms := &made(&made(&spec.Affinity).PodAntiAffinity).RequiredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, unfolded(term))
	}
}

// carryNodeTerms requires, on top of each term, what admission had required on top of the old ones.
func carryNodeTerms(got, foreseen, spec *corev1.PodSpec) {
	var known []requirement
	for _, term := range requiredNodeTerms(foreseen) {
		known = append(known, term.MatchExpressions...)
	}
	own := requiredNodeTerms(spec)
	if len(own) == 0 {
		own = []corev1.NodeSelectorTerm{{}}
	}
	var product []corev1.NodeSelectorTerm
	for _, term := range requiredNodeTerms(got) {
		extra := added(term.MatchExpressions, known, func(r requirement) any { return r })
		if len(extra) == 0 {
			return
		}
		for _, mine := range own {
			mine.MatchExpressions = slices.Concat(mine.MatchExpressions, extra)
			product = append(product, mine)
		}
	}
	if product != nil {
		made(&made(&spec.Affinity).NodeAffinity).RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: product}
	}
}

func made[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
