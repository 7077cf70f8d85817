package parallel

import (
	"maps"
	"slices"
)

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
