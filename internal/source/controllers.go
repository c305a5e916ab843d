package source

import (
	"context"
	"sync"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
)

// readsAtOnce bounds the controllers that are being read. Nearly all come from a cache.
const readsAtOnce = 16

// Controllers gives the value of state.Objects.Controller. Those of the likely classes are read now and together, and any other when it is asked for.
func Controllers(ctx context.Context, s Source, likely []*state.PodClass) func(*state.PodClass) *state.Controller {
	var byRef sync.Map
	read := func(class *state.PodClass) *state.Controller {
		ref := class.ControllerRef()
		once, _ := byRef.LoadOrStore(ref, sync.OnceValue(func() *state.Controller { return readController(ctx, s, ref) }))
		return once.(func() *state.Controller)()
	}
	controllers := make([]*state.Controller, len(likely))
	// A goroutine for each would cost more than the read.
	async.Each(make([]struct{}, readsAtOnce), readsAtOnce, func(first int, _ struct{}) {
		for i := first; i < len(likely) && ctx.Err() == nil; i += readsAtOnce {
			controllers[i] = read(likely[i])
		}
	})
	byClass := make(map[*state.PodClass]*state.Controller, len(likely))
	for i, class := range likely {
		byClass[class] = controllers[i]
	}
	return func(class *state.PodClass) *state.Controller {
		if controller, found := byClass[class]; found {
			return controller
		}
		return read(class)
	}
}

func readController(ctx context.Context, s Source, ref state.Ref) *state.Controller {
	object := s.Controller(ctx, ref)
	if object == nil {
		return nil
	}
	controller := simulate.ReadController(object)
	if ref.Kind == "StatefulSet" && object.Progress().Unmade() > 0 {
		if unmade := unmadeBy(ctx, s, ref.Namespace, []*kinds.Object{object}); len(unmade) == 1 {
			controller.Updated = &unmade[0]
		}
	}
	return controller
}
