package outcome

// Unread is what a run did not look at, so that its silence is not taken for an all-clear.
type Unread struct {
	// Read counts the target files.
	Read                      int
	IgnoredFiles, IgnoredDirs int
	// Called holds the local modules that a target calls and that lie outside the targets.
	Called []string
	// Units holds the Terragrunt units whose source is not known.
	Units []string
	// Callers holds the modules whose callers were not looked for.
	Callers []string
	// CutOffs counts the expressions that a limit left unknown.
	CutOffs int
}

// Add counts other too.
func (u *Unread) Add(other Unread) {
	u.Read += other.Read
	u.IgnoredFiles += other.IgnoredFiles
	u.IgnoredDirs += other.IgnoredDirs
	u.Called = append(u.Called, other.Called...)
	u.Units = append(u.Units, other.Units...)
	u.Callers = append(u.Callers, other.Callers...)
	u.CutOffs += other.CutOffs
}
