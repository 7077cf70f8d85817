// Package parallel runs work on every core and keeps the results in order.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns f of each item, in the items' order.
func Map[In, Out any](items []In, f func(In) Out) []Out { return NewQueue(items, f).Finish() }

// Queue is a Map that has yet to run.
type Queue[In, Out any] struct {
	items   []In
	f       func(In) Out
	results []Out
	next    atomic.Int64
}

// NewQueue starts no work.
func NewQueue[In, Out any](items []In, f func(In) Out) *Queue[In, Out] {
	return &Queue[In, Out]{items: items, f: f, results: make([]Out, len(items))}
}

// Work takes items until none is left to start. The queue's own function may call it.
func (q *Queue[In, Out]) Work() {
	for i := int(q.next.Add(1)) - 1; i < len(q.items); i = int(q.next.Add(1)) - 1 {
		q.results[i] = q.f(q.items[i])
	}
}

// Finish works on every core, and returns the results in the items' order.
func (q *Queue[In, Out]) Finish() []Out {
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(q.items)) - 1 {
		helpers.Go(q.Work)
	}
	q.Work()
	helpers.Wait()
	return q.results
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
