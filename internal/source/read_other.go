//go:build !unix

package source

// Read returns the contents of a UTF-8 file of at most limit bytes.
func Read(name string, limit int64) ([]byte, error) { return ReadArgument(name, limit) }
