// Package parallel runs work on every core and keeps the results in order.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Map returns f of each item, in the items' order.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	Each(len(items), func(i int) { results[i] = f(items[i]) })
	return results
}

// Each calls f with each number below count. A panic in f goes to the caller, who may recover.
func Each(count int, f func(int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			f(i)
		}
	}
	var helpers sync.WaitGroup
	var fault atomic.Value
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil { // The caller's stack would not show where it was.
					fault.Store(fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
				}
			}()
			work()
		})
	}
	work()
	if helpers.Wait(); fault.Load() != nil {
		panic(fault.Load())
	}
}

// MapIf is Map, on one core unless inParallel is set.
func MapIf[In, Out any](inParallel bool, items []In, f func(In) Out) []Out {
	if inParallel {
		return Map(items, f)
	}
	results := make([]Out, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
