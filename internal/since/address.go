package since

import (
	"slices"
	"strings"
)

// address holds the steps of an address, as in module, app, ["a"], aws_vpc, main, [0].
type address []string

// anyKey is the key of the instance that stands for those which the source does not tell.
const anyKey = "[*]"

func isKey(step string) bool { return step[0] == '[' }

func (a address) with(steps ...string) address {
	return slices.DeleteFunc(slices.Concat(a, steps), func(step string) bool { return step == "" })
}

func (a address) String() string {
	var text strings.Builder
	for i, step := range a {
		if i > 0 && !isKey(step) {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

func (a address) withoutKeys() address { return slices.DeleteFunc(slices.Clone(a), isKey) }
