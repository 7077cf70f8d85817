package parallel

import (
	"maps"
	"regexp"
	"slices"
	"sync"
)

// Memo computes the value for each key once, however many goroutines ask.
// Its zero value is ready to use.
type Memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() (V, error)
}

// Get returns the result of the first compute given for key.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() (V, error){}
		}
		value = sync.OnceValues(compute)
		m.values[key] = value
	}
	m.mutex.Unlock()
	return value()
}

// Value is Get for a computation that cannot fail.
func (m *Memo[K, V]) Value(key K, compute func() V) V {
	value, _ := m.Get(key, func() (V, error) { return compute(), nil })
	return value
}

// Regexp compiles an expression on first use, so that a run which never needs it starts sooner.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Values returns what has been computed without an error, in no order.
func (m *Memo[K, V]) Values() (values []V) {
	m.mutex.Lock()
	results := slices.Collect(maps.Values(m.values))
	m.mutex.Unlock()
	for _, result := range results {
		if value, err := result(); err == nil {
			values = append(values, value)
		}
	}
	return values
}
