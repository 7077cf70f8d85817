package config

import "strings"

// Address names a resource's block. It has no instance keys.
type Address struct {
	// Calls is the path of calls that leads to the block, as in "app.db", or "" inside its own module.
	Calls      string
	Type, Name string
}

func (a Address) String() string {
	if a.Calls == "" {
		return a.Type + "." + a.Name
	}
	return "module." + strings.ReplaceAll(a.Calls, ".", ".module.") + "." + a.Type + "." + a.Name
}

// In returns the address below a path of calls.
func (a Address) In(calls string) Address { return Address{calls, a.Type, a.Name} }

// Local is the resource's address inside its own module.
func (r *Resource) Local() Address { return Address{Type: r.Type, Name: r.Name} }

// Local is the address, inside its own module, of a block with two labels.
func (d Declaration) Local() Address { return Address{Type: d.Labels[0], Name: d.Labels[1]} }
