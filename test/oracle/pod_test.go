package oracle

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const revisionKey = "pod-template-hash"

var (
	podValues    = map[string][]string{"app": {"shop", "cache", "db"}, "tier": {"front", "back"}}
	topologyKeys = []string{hostKey, zoneKey, zoneKey, "rack"}
)

// candidate makes a pod to ask about. Each kind of rule is rare enough to leave the others something to decide.
func (s *scenario) candidate(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: pick(s.dice, namespaces...), Labels: s.podLabels()}}
	spec := &pod.Spec
	if s.chance(20) {
		return s.spreadOnly(pod)
	}
	s.addContainers(pod)
	s.addClaims(pod, 25)
	spec.Tolerations = some(s.dice, 0, 3, s.toleration)
	if key := pick(s.dice, nodeKeys...); s.chance(20) {
		spec.NodeSelector = map[string]string{key: pick(s.dice, nodeValues[key]...)}
	}
	spec.Affinity = &corev1.Affinity{
		NodeAffinity: maybe(s.dice, 25, func() corev1.NodeAffinity {
			return corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: s.nodeSelector()}
		}),
		PodAffinity: maybe(s.dice, 25, func() corev1.PodAffinity {
			return corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(s.dice, 1, 2, func() corev1.PodAffinityTerm { return s.attraction(pod) })}
		}),
		PodAntiAffinity: maybe(s.dice, 25, func() corev1.PodAntiAffinity {
			return corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(s.dice, 1, 2, s.podTerm)}
		}),
	}
	for _, key := range []string{hostKey, zoneKey, "rack"} {
		if s.chance(22) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, s.spread(key))
		}
	}
	if s.chance(15) {
		spec.RuntimeClassName = new(pick(s.dice, "heavy", "fenced"))
	}
	if s.chance(25) {
		spec.PriorityClassName = "high"
	}
	if s.chance(7) {
		spec.NodeName = s.nodeName()
		if at := slices.IndexFunc(s.nodes, func(n *corev1.Node) bool { return n.Spec.Taints != nil }); at >= 0 && s.chance(50) {
			spec.NodeName = s.nodes[at].Name
		}
	}
	return pod
}

// spreadOnly leaves a spread over many pods to decide alone, so that one pod miscounted shows.
func (s *scenario) spreadOnly(pod *corev1.Pod) *corev1.Pod {
	c := s.spread(pick(s.dice, zoneKey, zoneKey, "rack", "disk"))
	c.MatchLabelKeys, c.LabelSelector = nil, &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: pick(s.dice, "app", "tier"), Operator: "Exists"}}}
	pod.Namespace = "red"
	pod.Spec = corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}, Affinity: &corev1.Affinity{}, TopologySpreadConstraints: []corev1.TopologySpreadConstraint{c}}
	return pod
}

func (s *scenario) podLabels() map[string]string {
	labels := map[string]string{"app": pick(s.dice, podValues["app"]...)}
	if s.chance(70) {
		labels["tier"] = pick(s.dice, podValues["tier"]...)
	}
	return labels
}

func (s *scenario) addContainers(pod *corev1.Pod) {
	spec := &pod.Spec
	spec.HostNetwork = s.chance(12)
	ports := []int32{80, 81, 82}
	s.Shuffle(len(ports), func(i, j int) { ports[i], ports[j] = ports[j], ports[i] })
	count, small := 0, s.chance(15) && pod.Namespace != "limited"
	container := func() corev1.Container {
		c := corev1.Container{Name: "c" + strconv.Itoa(count), Image: "app", Resources: s.resources(small)}
		if count++; len(ports) > 0 && s.chance(25) || len(ports) > 0 && spec.HostNetwork {
			c.Ports, ports = []corev1.ContainerPort{s.port(ports[0], spec.HostNetwork)}, ports[1:]
		}
		return c
	}
	spec.Containers = some(s.dice, 1, 2, container)
	if s.chance(40) {
		spec.InitContainers = some(s.dice, 1, 2, func() corev1.Container {
			c := container()
			c.RestartPolicy = maybe(s.dice, 50, func() corev1.ContainerRestartPolicy { return corev1.ContainerRestartPolicyAlways })
			return c
		})
	}
	if small { // so that the containers' total stays below the pod's own
		whole := quantities("cpu", pick(s.dice, "1700m", "2500m"), "memory", pick(s.dice, "1500Mi", "3Gi"))
		spec.Resources = pick(s.dice, &corev1.ResourceRequirements{Requests: whole}, &corev1.ResourceRequirements{Limits: whole})
	}
}

func (s *scenario) resources(small bool) corev1.ResourceRequirements {
	list := quantities("cpu", pick(s.dice, "0", "100m", "250m", "500m", "1"), "memory", pick(s.dice, "64Mi", "256Mi", "1Gi"))
	if small {
		list = quantities("cpu", "100m")
	}
	if s.chance(10) {
		list[corev1.ResourceEphemeralStorage] = quantities("disk", "800Mi")["disk"]
	}
	switch roll := s.IntN(100); {
	case roll < 30:
		return corev1.ResourceRequirements{}
	case roll < 50:
		return corev1.ResourceRequirements{Limits: list}
	case roll < 60:
		return corev1.ResourceRequirements{Requests: list, Limits: quantities(string(widget), pick(s.dice, "1", "2"))}
	}
	return corev1.ResourceRequirements{Requests: list}
}

func (s *scenario) port(number int32, hostNetwork bool) corev1.ContainerPort {
	port := corev1.ContainerPort{ContainerPort: number, Protocol: pick(s.dice, "", corev1.ProtocolTCP, corev1.ProtocolUDP)}
	if !hostNetwork && s.chance(85) {
		port.HostPort, port.HostIP = number, pick(s.dice, "", "0.0.0.0", "10.0.0.1", "10.0.0.2")
	}
	return port
}

func (s *scenario) addClaims(pod *corev1.Pod, percent int) {
	if pod.Namespace == "red" && s.chance(percent) {
		pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: fmt.Sprintf("%sclaim%d", s.prefix, s.IntN(6))},
		}}}
	}
}

func (s *scenario) toleration() corev1.Toleration {
	t := corev1.Toleration{Key: pick(s.dice, taintKeys...), Effect: pick(s.dice, "", "", effects[0], effects[1], effects[2])}
	switch roll := s.IntN(100); {
	case roll < 10:
		t.Key, t.Operator = "", corev1.TolerationOpExists
	case roll < 60:
		t.Operator = corev1.TolerationOpExists
	default:
		t.Operator, t.Value = pick(s.dice, "", corev1.TolerationOpEqual), pick(s.dice, "", "x", "y")
	}
	return t
}

func (s *scenario) nodeSelector() *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: some(s.dice, 1, 2, func() corev1.NodeSelectorTerm {
		var term corev1.NodeSelectorTerm
		if s.chance(93) {
			term.MatchExpressions = some(s.dice, 1, 2, s.nodeRequirement)
		}
		if s.chance(15) {
			operator := pick(s.dice, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn)
			term.MatchFields = []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: operator, Values: []string{s.nodeName()}}}
		}
		return term
	})}
}

func (s *scenario) nodeRequirement() corev1.NodeSelectorRequirement {
	r := corev1.NodeSelectorRequirement{Key: pick(s.dice, nodeKeys...), Operator: pick[corev1.NodeSelectorOperator](s.dice, "In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")}
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		r.Values = some(s.dice, 1, 2, func() string { return pick(s.dice, nodeValues[r.Key]...) })
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		r.Key, r.Values = "cores", []string{pick(s.dice, "4", "8")}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
	}
	return r
}

// podSelector never names the key tier if that is spared, because a Pod may not have it in matchLabelKeys too.
func (s *scenario) podSelector(spareTier bool) *metav1.LabelSelector {
	key := pick(s.dice, "app", "app", "tier")
	if spareTier {
		key = "app"
	}
	switch roll := s.IntN(100); {
	case roll < 12:
		return &metav1.LabelSelector{}
	case roll < 60:
		return &metav1.LabelSelector{MatchLabels: map[string]string{key: pick(s.dice, podValues[key]...)}}
	}
	r := metav1.LabelSelectorRequirement{Key: key, Operator: pick[metav1.LabelSelectorOperator](s.dice, "In", "In", "NotIn", "Exists", "DoesNotExist")}
	if r.Operator == "In" || r.Operator == "NotIn" {
		r.Values = some(s.dice, 1, 2, func() string { return pick(s.dice, podValues[key]...) })
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{r}}
}

func (s *scenario) labelKeys(percent int) []string {
	if !s.chance(percent) {
		return nil
	}
	return []string{pick(s.dice, "tier", revisionKey)}
}

func (s *scenario) podTerm() corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: pick(s.dice, topologyKeys...), MatchLabelKeys: s.labelKeys(20)}
	if term.MatchLabelKeys == nil {
		term.MismatchLabelKeys = s.labelKeys(15)
	}
	keys := slices.Concat(term.MatchLabelKeys, term.MismatchLabelKeys)
	if keys != nil || s.chance(96) {
		term.LabelSelector = s.podSelector(keys != nil)
	}
	if s.chance(20) {
		term.Namespaces = some(s.dice, 1, 2, func() string { return pick(s.dice, namespaces...) })
	}
	term.NamespaceSelector = maybe(s.dice, 25, func() metav1.LabelSelector {
		return metav1.LabelSelector{MatchLabels: pick(s.dice, nil, map[string]string{"team": "web"}, map[string]string{"team": "data"})}
	})
	return term
}

// repulsion is a resident's term. Most keep to a node, or there would be nowhere left to go.
func (s *scenario) repulsion() corev1.PodAffinityTerm {
	term := s.podTerm()
	if s.chance(65) {
		term.TopologyKey = hostKey
	}
	return term
}

// attraction is often to the pod's own kind, of which there may be none yet.
func (s *scenario) attraction(pod *corev1.Pod) corev1.PodAffinityTerm {
	term := s.podTerm()
	if s.chance(35) {
		term.LabelSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": pod.Labels["app"]}}
	}
	return term
}

func (s *scenario) spread(key string) corev1.TopologySpreadConstraint {
	policy := func() corev1.NodeInclusionPolicy {
		return pick(s.dice, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
	}
	c := corev1.TopologySpreadConstraint{
		TopologyKey: key, MaxSkew: pick[int32](s.dice, 1, 1, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule, MatchLabelKeys: s.labelKeys(20),
		NodeAffinityPolicy: maybe(s.dice, 40, policy), NodeTaintsPolicy: maybe(s.dice, 60, policy),
		MinDomains: maybe(s.dice, 25, func() int32 { return pick[int32](s.dice, 3, 4, 20) }),
	}
	if c.MatchLabelKeys != nil || s.chance(96) {
		c.LabelSelector = s.podSelector(c.MatchLabelKeys != nil)
	}
	if s.chance(12) {
		c.WhenUnsatisfiable, c.MinDomains = corev1.ScheduleAnyway, nil
	}
	return c
}
