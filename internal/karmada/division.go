package karmada

// A Division says how replicas are spread over members. A nil one gives each member all of them.
type Division struct {
	Type             string `json:"replicaSchedulingType"`
	Preference       string `json:"replicaDivisionPreference"`
	WeightPreference struct {
		Static []struct {
			TargetCluster Affinity `json:"targetCluster"`
			Weight        int64    `json:"weight"`
		} `json:"staticWeightList"`
		Dynamic string `json:"dynamicWeight"`
	} `json:"weightPreference"`
}

func (d *Division) divides() bool { return d != nil && d.Type != "Duplicated" }

// byRoom reports whether the shares follow the members' free room, which Berth does not evaluate.
func (d *Division) byRoom() bool {
	return d.divides() && (d.Preference == "Aggregated" || d.WeightPreference.Dynamic != "")
}

// weights returns the weight of each member that has one, or nil if replicas are not divided by fixed weights.
// A member takes its largest; if none has any, all are equal.
func (d *Division) weights(clusters []*Cluster) map[string]int64 {
	if !d.divides() || d.byRoom() {
		return nil
	}
	weights := map[string]int64{}
	for _, c := range clusters {
		for _, rule := range d.WeightPreference.Static {
			if rule.Weight > weights[c.Name] && rule.TargetCluster.Matches(c) {
				weights[c.Name] = rule.Weight
			}
		}
	}
	if len(weights) == 0 {
		for _, c := range clusters {
			weights[c.Name] = 1
		}
	}
	return weights
}

// A fate is what becomes of a template on one member.
type fate int

const (
	stays fate = iota
	// tied is for a member that gets a replica or none, as the scheduler breaks a tie.
	tied
	goes
)

// share says whether a member gets any of the replicas. Karmada hands them out by Webster's method: each in
// turn to the largest weight / (2 × held + 1), and between equals to the one that holds fewer.
func share(weights map[string]int64, member string, replicas int) fate {
	own := weights[member]
	if own == 0 {
		return goes
	}
	var ahead, level int64
	for name, weight := range weights {
		if weight > own {
			// As many as there are odd numbers below weight / own.
			ahead += min((weight-1)/own/2+(weight-1)/own%2, int64(replicas))
		} else if weight == own && name != member {
			level++
		}
	}
	switch {
	case ahead >= int64(replicas):
		return goes
	case ahead+level >= int64(replicas):
		return tied
	}
	return stays
}
