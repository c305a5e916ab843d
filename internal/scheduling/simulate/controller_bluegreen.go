package simulate

import (
	"context"
)

// blueGreen is an Argo Rollout that starts all its new pods before it deletes an old one.
type blueGreen struct{ deployment }

func (blueGreen) rollOut(ctx context.Context, r *rollout) bool {
	if len(r.simulation.replicas) > 0 {
		return r.replaceInOrder(ctx)
	}
	return r.scaleUp(ctx)
}
