package plugins

import (
	"context"
	"math"

	"berth/internal/scheduling/state"
)

// leastAllocated prefers the nodes that would have the largest share of their CPU and memory left.
type leastAllocated struct{ *cycleState }

func scoreLeastAllocated(_ context.Context, c *cycleState) scorer { return leastAllocated{c} }

func (s leastAllocated) score(nodes []*state.NodeInfo, into []int64) {
	incoming := s.pod.Incoming
	for i, n := range nodes {
		usage := s.usage(n)
		has, requested := usage.Compute()
		used := requested.Plus(usage.Defaulted, 1).Plus(incoming, 1)
		if into[i] = shareLeft(used.CPU, has.CPU) + shareLeft(used.Memory, has.Memory); has.CPU != 0 && has.Memory != 0 {
			into[i] /= 2
		}
	}
}

func shareLeft(used, has int64) int64 {
	if used >= has {
		return 0
	}
	return (has - used) * maxScore / has
}

// relativeBalanceRelease is the first that prefers the nodes where the pod brings the shares closer.
const relativeBalanceRelease = 36

// balancedAllocation prefers the nodes whose CPU and memory would be used in equal shares.
type balancedAllocation struct{ *cycleState }

func scoreBalancedAllocation(_ context.Context, c *cycleState) scorer {
	if c.pod.Compute == (state.Compute{}) {
		return nil
	}
	return balancedAllocation{c}
}

func (s balancedAllocation) score(nodes []*state.NodeInfo, into []int64) {
	wanted := s.pod.Compute
	for i, n := range nodes {
		has, used := s.usage(n).Compute()
		if into[i] = balance(used.Plus(wanted, 1), has); !s.absoluteBalance {
			into[i] = maxScore/2 + (maxScore/2+into[i]-balance(used, has))/2
		}
	}
}

func balance(used, has state.Compute) int64 {
	if has.CPU == 0 || has.Memory == 0 {
		return maxScore
	}
	cpu, memory := min(float64(used.CPU)/float64(has.CPU), 1), min(float64(used.Memory)/float64(has.Memory), 1)
	return int64((1 - math.Abs(cpu-memory)/2) * maxScore)
}
