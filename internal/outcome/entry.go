package outcome

// Entry is an existing entry, as the list command shows it.
type Entry struct {
	Place
	Entry string `json:"entry"`
}
