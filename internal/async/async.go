// Package async runs part of a request beside the rest. A panic comes out where the work is waited for,
// so that it fails one request and not the process.
package async

import "sync"

// Start begins some work, and gives a function that waits for its outcome.
func Start[T any](work func() (T, error)) func() (T, error) {
	outcome := sync.OnceValues(work)
	go func() {
		defer func() { _ = recover() }()
		_, _ = outcome()
	}()
	return outcome
}

// Map gives the work's outcome for each item, in order. At most atOnce are under way at a time.
func Map[In, Out any](items []In, atOnce int, work func(In) Out) []Out {
	slots := make(chan struct{}, atOnce)
	waits := make([]func() (Out, error), len(items))
	for i, item := range items {
		slots <- struct{}{}
		waits[i] = Start(func() (Out, error) {
			defer func() { <-slots }()
			return work(item), nil
		})
	}
	outcomes := make([]Out, len(items))
	for i, wait := range waits {
		outcomes[i], _ = wait()
	}
	return outcomes
}
