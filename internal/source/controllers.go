package source

import (
	"context"

	"berth/internal/async"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// readsAtOnce bounds the controllers that are being read. Nearly all come from a cache.
const readsAtOnce = 16

// Controllers gives the value of state.Objects.Controllers for some classes of pods.
func Controllers(ctx context.Context, s Source, classes []*state.PodClass) map[*state.PodClass]*state.Controller {
	byRef := map[state.Ref][]*state.PodClass{}
	var refs []state.Ref
	for _, class := range classes {
		if ref := class.ControllerRef(); ref.Kind != "" {
			if byRef[ref] = append(byRef[ref], class); len(byRef[ref]) == 1 {
				refs = append(refs, ref)
			}
		}
	}
	read := make([]*state.Controller, len(refs))
	// A goroutine for each would cost more than the read.
	async.Each(make([]struct{}, readsAtOnce), readsAtOnce, func(first int, _ struct{}) {
		for i := first; i < len(refs) && ctx.Err() == nil; i += readsAtOnce {
			if object := s.Controller(ctx, refs[i]); object != nil {
				read[i] = simulate.ReadController(object)
			}
		}
	})
	controllers := make(map[*state.PodClass]*state.Controller, len(classes))
	for i, ref := range refs {
		for _, class := range byRef[ref] {
			controllers[class] = read[i]
		}
	}
	return controllers
}
