//go:build linux || darwin

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// lock holds a directory as a tfignore that is writing there would. A run stops
// at it with all of its files read, and those that sort earlier written.
func (p project) lock(dir string) (unlock func()) {
	file, err := os.Open(p.path(dir))
	p.must(err)
	p.must(syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	return func() { p.must(file.Close()) }
}

func (p project) awaitChange(name string) {
	p.Helper()
	for giveUp := time.Now().Add(time.Minute); p.read(name) == plain; time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			p.Fatalf("%s was never written", name)
		}
	}
}

func (p project) lists(dir string, count int) {
	p.Helper()
	if entries, err := os.ReadDir(p.path(dir)); len(entries) != count {
		p.Errorf("%s holds %v (%v), want %d files", dir, entries, err, count)
	}
}

func TestAFullDiskLeavesTheFileWhole(t *testing.T) {
	large := plain + strings.Repeat("# padding\n", 1000)
	p := newProject(t, files{"large.tf": large, "small.tf": plain})
	run := p.command("add", addOwner, "-w")
	shell, err := exec.LookPath("sh")
	p.must(err)
	// Unlike a small file system, a limit on file size needs no privilege.
	run.Path, run.Args = shell, append([]string{"sh", "-c", `ulimit -f 2 && exec "$@"`, "sh"}, run.Args...)
	run.start().ends(2, "large.tf: error: not written: file too large", "changed 1 block in 1 file; 1 failure")
	p.holds(files{"large.tf": large, "small.tf": mended})
	p.lists(".", 2)
}

func TestAFileChangedDuringTheRunKeepsThatChange(t *testing.T) {
	p := newProject(t, files{"a/main.tf": plain, "b/edited.tf": plain, "b/deleted.tf": plain})
	unlock := p.lock("b")
	run := p.run("add", addOwner, "-w")
	p.awaitChange("a/main.tf")
	sameSize := strings.Replace(plain, "/16", "/24", 1)
	p.write("b/edited.tf", sameSize)
	p.must(os.Remove(p.path("b/deleted.tf")))
	unlock()
	run.ends(2, "b/edited.tf: error: not written: it changed after it was read",
		"b/deleted.tf: error: not written: it changed")
	p.holds(files{"a/main.tf": mended, "b/edited.tf": sameSize})
	p.lists("b", 1)
}

func TestOfTwoRunsAtOnceTheSecondSaysWhatItDidNotWrite(t *testing.T) {
	p := newProject(t, files{"a/main.tf": plain, "b/main.tf": plain, "shared/main.tf": plain})
	unlock := p.lock("shared")
	winner, loser := p.run("add", `tags["A"]`, "-w", "a", "shared"), p.run("add", `tags["B"]`, "-w", "b", "shared")
	p.awaitChange("a/main.tf")
	p.awaitChange("b/main.tf")
	unlock()
	p.awaitChange("shared/main.tf")
	won := p.read("a/main.tf")
	if p.read("shared/main.tf") != won {
		winner, loser, won = loser, winner, p.read("b/main.tf")
	}
	winner.ends(0)
	loser.ends(2, "shared/main.tf: error: not written: it changed after it was read")
	p.holds(files{"shared/main.tf": won})
	p.lists("shared", 1)
}

// signalWhileWriting sends a signal to a run that has written some of many files,
// and returns the files that it left as they were.
func signalWhileWriting(t *testing.T, signal os.Signal) (p project, run *process, unwritten []string) {
	contents := files{"last/a.tf": plain, "last/b.tf": plain}
	for i := range 100 {
		contents[fmt.Sprintf("first/%02d.tf", i)] = plain
	}
	p = newProject(t, contents)
	unlock := p.lock("last")
	run = p.run("add", addOwner, "-w")
	p.awaitChange("first/00.tf")
	p.must(run.Process.Signal(signal))
	unlock()
	run.wait()
	for name := range contents {
		if text := p.read(name); text == plain {
			unwritten = append(unwritten, name)
		} else if text != mended {
			t.Errorf("%s is half written: %q", name, text)
		}
	}
	return p, run, unwritten
}

func TestAKillLeavesEachFileOldOrNewAndTheNextRunFinishes(t *testing.T) {
	p, _, unwritten := signalWhileWriting(t, os.Kill)
	p.write("last/.tfignore-write", mended[:20]) // what a kill at the worst moment leaves
	p.run("add", addOwner, "-w").ends(0, fmt.Sprintf("in %d files", len(unwritten)))
	p.run("add", addOwner, "--check").ends(0)
	p.lists("first", 100)
	p.lists("last", 2)
}

func TestAnInterruptNamesTheFilesNotWritten(t *testing.T) {
	p, run, unwritten := signalWhileWriting(t, syscall.SIGTERM)
	said := run.stderr.String()
	for _, name := range unwritten {
		if !strings.Contains(said, name+": error: not written: the run was interrupted") {
			t.Errorf("%s was dropped without a message", name)
		}
	}
	if !strings.Contains(said, fmt.Sprintf("changed %d block", 102-len(unwritten))) {
		t.Errorf("with %d files unwritten, it says %s", len(unwritten), said)
	}
	p.lists("first", 100)
}

func TestASignalEndsTheWaitForALock(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := newProject(t, files{"a/main.tf": plain, "b/main.tf": plain})
		unlock := p.lock("b")
		run := p.run("add", addOwner, "-w")
		p.awaitChange("a/main.tf")
		time.Sleep(100 * time.Millisecond) // lets the wait begin; an earlier signal has the same result
		p.must(run.Process.Signal(signal))
		run.ends(2, "b/main.tf: error: not written: the run was interrupted")
		unlock()
		p.holds(files{"a/main.tf": mended, "b/main.tf": plain})
	}
}

// asUser runs a command without root's rights, as a user with one group of the same number.
func (p project) asUser(id uint32, run *process) *process {
	program, err := os.ReadFile(run.Path)
	p.must(err)
	run.Path = filepath.Join(p.TempDir(), filepath.Base(run.Path))
	p.must(os.WriteFile(run.Path, program, 0o755))
	for _, dir := range []string{filepath.Dir(run.Path), filepath.Dir(p.dir), p.dir} {
		p.must(os.Chmod(dir, 0o755))
	}
	run.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	return run.start()
}

func TestARefusedWriteNamesWhatStandsInTheWay(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can give files to other users and groups")
	}
	const user, other = 1234, 4321
	p := newProject(t, files{"open/group.tf": plain, "open/owner.tf": plain, "closed/main.tf": plain})
	for name, owners := range map[string][2]int{
		"open": {user, user}, "open/group.tf": {user, other}, "open/owner.tf": {other, user},
		"closed/main.tf": {user, user},
	} {
		p.must(os.Chown(p.path(name), owners[0], owners[1]))
	}
	p.asUser(user, p.command("add", addOwner, "-w")).ends(2,
		"group.tf: error: not written: its group, 4321, cannot be kept", "give the file your own with chgrp 1234",
		"owner.tf: error: not written: its owner, 4321, cannot be kept",
		"main.tf: error: not written: its directory is not writable")
	p.holds(files{"open/group.tf": plain, "open/owner.tf": plain, "closed/main.tf": plain})
	p.lists("open", 2)

	chgrp := &process{Cmd: exec.Command("chgrp", "1234", p.path("open/group.tf")), project: p}
	p.asUser(user, chgrp).ends(0)
	p.asUser(user, p.command("add", addOwner, "-w", "open/group.tf")).ends(0)
	p.holds(files{"open/group.tf": mended})
}

func TestAWriteKeepsModeAndOwner(t *testing.T) {
	modes := map[string]os.FileMode{"private.tf": 0o600, "shared.tf": 0o666, "odd.tf": 0o750}
	p, owner := newProject(t, nil), os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	for name, mode := range modes {
		p.write(name, plain)
		p.must(os.Chmod(p.path(name), mode))
		p.must(os.Chown(p.path(name), owner, -1))
	}
	p.run("add", addOwner, "-w").ends(0)
	for name, mode := range modes {
		p.holds(files{name: mended})
		info, err := os.Stat(p.path(name))
		p.must(err)
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != mode || uid != owner {
			t.Errorf("%s has mode %v and owner %d, want %v and %d", name, info.Mode(), uid, mode, owner)
		}
	}
}

func TestAWriteSaysThatHardLinksKeepTheOldText(t *testing.T) {
	p := newProject(t, files{"main.tf": plain})
	p.must(os.Link(p.path("main.tf"), p.path("copy.txt")))
	p.run("add", addOwner, "-w").ends(0, "main.tf: note: the file had other hard links")
	p.holds(files{"main.tf": mended, "copy.txt": plain})
}

func TestAPipeNamedLikeSourceDoesNotHangTheRun(t *testing.T) {
	p := newProject(t, files{"main.tf": plain})
	p.must(syscall.Mkfifo(p.path("pipe.tf"), 0o644))
	p.must(os.Symlink("pipe.tf", p.path("link.tf")))
	p.run("add", addOwner, "-w").ends(0)
	p.holds(files{"main.tf": mended})
}

func TestAClosedStdoutDoesNotStopTheWrite(t *testing.T) {
	p := newProject(t, files{"a.tf": plain, "b.tf": plain})
	reader, writer, err := os.Pipe()
	p.must(err)
	p.must(reader.Close())
	run := p.command("add", addOwner, "--write", "--diff")
	run.Stdout = writer
	run.start().ends(2, "changed 2 blocks in 2 files")
	p.must(writer.Close())
	p.holds(files{"a.tf": mended, "b.tf": mended})
}

func TestAPreviewThatCannotBePrintedFails(t *testing.T) {
	p := newProject(t, files{"main.tf": plain, "out.diff": ""})
	readOnly, err := os.Open(p.path("out.diff"))
	p.must(err)
	run := p.command("add", addOwner)
	run.Stdout = readOnly
	run.start().ends(2, "cannot print the results")
	p.must(readOnly.Close())
}
