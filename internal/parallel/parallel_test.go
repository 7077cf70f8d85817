package parallel

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestAPanicOnAnyCoreReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var both sync.WaitGroup
	both.Add(2)
	breakHelper := func(int) int {
		both.Done()
		both.Wait() // So the caller has one item, and its helper the other.
		stack := make([]byte, 1<<16)
		if !strings.Contains(string(stack[:runtime.Stack(stack, false)]), "testing.tRunner") {
			panic("broken")
		}
		return 0
	}
	defer func() {
		if fault := fmt.Sprint(recover()); !strings.HasPrefix(fault, "broken\n") ||
			!strings.Contains(fault, "parallel_test.go") {
			t.Errorf("want the cause and where it was, got %s", fault)
		}
	}()
	Map([]int{1, 2}, breakHelper)
}
