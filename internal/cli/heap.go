package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	heapHeadroom = 24 << 20
	// jobHeadroom holds while a bulk job runs, which decodes each of its targets several times.
	jobHeadroom  = 192 << 20
	commandHeap  = 256 << 20
	minGCPercent = 40
	maxGCPercent = 300
)

// paceCollector fits the garbage collector to a heap that is mostly caches. Go lets the heap double between
// collections: with small caches that means one every few dozen edits, and with large ones twice the memory.
// An operator's GOGC has the last word.
func paceCollector(jobRunning func() bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	headroom := uint64(heapHeadroom)
	if jobRunning() {
		headroom = jobHeadroom
	}
	debug.SetGCPercent(int(min(max(minGCPercent, 100*headroom/(live[0].Value.Uint64()+1)), maxGCPercent)))
	// The next collection finds this garbage, and so calls again.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector(jobRunning) }, struct{}{})
}

// collectRarely fits the collector to a command that loads a cluster, answers and ends. It makes no collection
// below commandHeap, and the usual ones after that.
func collectRarely() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(commandHeap)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
