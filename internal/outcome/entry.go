package outcome

// Entry is an existing entry, pattern or field, as the list command shows it.
type Entry struct {
	Place
	Entry   string `json:"entry"`
	Comment string `json:"comment,omitempty"`
	// Preset is the narrowest one that asks for the entry.
	Preset string `json:"preset,omitempty"`
	// Setting is the argument that holds it, unless that is ignore_changes.
	Setting string `json:"setting,omitempty"`
}
