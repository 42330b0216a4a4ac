package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector suits the garbage collector to a server. Go lets any heap double: a
// small one is then collected every few thousand steps, and a large one, full of
// instances or solutions, wastes its own size. GOGC overrides this.
func tuneCollector() {
	const room, leastPercent, mostPercent = 8 << 20, 25, 400
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(max(int(100*room/(live[0].Value.Uint64()+1)), leastPercent), mostPercent))
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneCollector() }, struct{}{}) // runs after the next collection
}

// limitHeap has garbage collected before the process grows by much more than a planner
// may hold; by default the heap would double first. It returns a function that undoes this.
func limitHeap(bytes int64) (undo func()) {
	const headroom = 32 << 20
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, int64(stats.Sys-stats.HeapReleased)+bytes+bytes/8+headroom))
	return func() { debug.SetMemoryLimit(before) }
}
