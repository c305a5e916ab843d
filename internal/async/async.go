// Package async runs part of a request beside the rest. A panic comes out where the work is waited for,
// so that it fails one request and not the process.
package async

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A group is an errgroup whose only errors are panics, each with the stack on which it happened.
type group struct{ errgroup.Group }

func (g *group) start(work func()) {
	g.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v\n%s", cause, debug.Stack())
			}
		}()
		work()
		return nil
	})
}

func (g *group) wait() {
	if err := g.Wait(); err != nil {
		panic(err)
	}
}

// Start begins some work, and gives a function that waits for its outcome.
func Start[T any](work func() (T, error)) func() (T, error) {
	var g group
	var outcome T
	var err error
	g.start(func() { outcome, err = work() })
	return func() (T, error) {
		g.wait()
		return outcome, err
	}
}

// Both does two things at once, and returns when both are done.
func Both(one, other func()) {
	var g group
	g.start(other)
	defer g.wait()
	one()
}

// Each visits the items, and returns when all are done. At most atOnce are under way at a time.
func Each[T any](items []T, atOnce int, visit func(int, T)) {
	var g group
	g.SetLimit(atOnce)
	for i, item := range items {
		g.start(func() { visit(i, item) })
	}
	g.wait()
}

// Compute is Each for many items whose work is short and waits for nothing. It spares a goroutine for each.
func Compute[T any](items []T, visit func(int, T)) {
	const chunk = 16
	Each(slices.Collect(slices.Chunk(items, chunk)), runtime.GOMAXPROCS(0), func(at int, some []T) {
		for i, item := range some {
			visit(at*chunk+i, item)
		}
	})
}

// Map is Each that gives the work's outcomes, in order.
func Map[In, Out any](items []In, atOnce int, work func(In) Out) []Out {
	outcomes := make([]Out, len(items))
	Each(items, atOnce, func(i int, item In) { outcomes[i] = work(item) })
	return outcomes
}
