package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// The command scripts run this file as tofu and as terraform. It chooses a recorded plan by what is being planned, and
// never by the number or order of calls. fixtures/plans/README.md says how to use it.

// planRule says what a plan gives when all of its conditions hold.
type planRule struct {
	files      string
	conditions []func(planCall) bool

	recording, failure, meanwhile string
}

// planCall is what a rule can ask about a plan.
type planCall struct{ code, args, dir, workspace string }

func parseRule(words []string) (planRule, error) {
	var rule planRule
	flags := flag.NewFlagSet("replay", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	condition := func(name string, wanted bool, text func(planCall) string) {
		flags.Func(name, "", func(pattern string) error {
			re, err := regexp.Compile(pattern)
			holds := func(call planCall) bool { return re.MatchString(text(call)) == wanted }
			rule.conditions = append(rule.conditions, holds)
			return err
		})
	}
	condition("has", true, func(call planCall) string { return call.code })
	condition("lacks", false, func(call planCall) string { return call.code })
	condition("args", true, func(call planCall) string { return call.args })
	condition("dir", true, func(call planCall) string { return call.dir })
	condition("workspace", true, func(call planCall) string { return call.workspace })
	flags.StringVar(&rule.files, "in", "*.tf", "")
	flags.StringVar(&rule.failure, "fail", "", "")
	flags.StringVar(&rule.meanwhile, "meanwhile", "", "")
	if err := flags.Parse(words); err != nil {
		return rule, err
	}
	if rule.recording = flags.Arg(0); flags.NArg() > 1 || (rule.recording == "") == (rule.failure == "") {
		return rule, errors.New("a rule ends in one recording, or has -fail")
	}
	return rule, nil
}

// replay [CONDITION...] RECORDING adds a rule for the plans that follow. The last rule that fits is used.
func replay(ts *testscript.TestScript, _ bool, args []string) {
	_, err := parseRule(args)
	ts.Check(err)
	line, err := json.Marshal(args)
	ts.Check(err)
	ts.Check(appendLine(ts.Getenv("REPLAY_RULES"), string(line)))
}

// appendLine writes once, so that the lines of concurrent calls stay whole.
func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

func replayMain() {
	if err := answer(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func answer(args []string) error {
	if len(args) == 0 {
		return errors.New("no command")
	}
	if dir, found := strings.CutPrefix(args[0], "-chdir="); found {
		if err := os.Chdir(dir); err != nil {
			return err
		}
		return answer(args[1:])
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	selected, _ := os.ReadFile(".terraform/environment") // It is absent in the default workspace.
	call := planCall{
		args:      strings.Join(args, " "),
		dir:       filepath.Base(dir),
		workspace: cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default"),
	}
	logged := fmt.Sprintf("%s dir=%s workspace=%s", call.args, call.dir, call.workspace)
	if err := appendLine(os.Getenv("CALLS"), logged); err != nil {
		return err
	}
	switch {
	case args[0] == "plan":
		return answerPlan(call, args)
	case os.Getenv("RECORD") != "":
		return runReal(os.Stdout, args...)
	case args[0] == "init":
		return os.MkdirAll(".terraform", 0o700)
	case args[0] == "show":
		return showSaved(args[len(args)-1])
	case strings.HasPrefix(call.args, "providers schema"):
		return printRecording("trials/schema.json")
	case args[0] == "version":
		fmt.Println(`{"terraform_version":"1.11.5","provider_selections":{}}`)
	case strings.HasPrefix(call.args, "workspace list"):
		listWorkspaces(call.workspace)
	default:
		return fmt.Errorf("no answer is recorded for %s", args[0])
	}
	return nil
}

func answerPlan(call planCall, args []string) error {
	rule, err := findRule(call)
	if err != nil {
		return err
	}
	if rule.meanwhile != "" {
		command := exec.Command("sh", "-c", rule.meanwhile)
		command.Dir = os.Getenv("WORK")
		if err := command.Run(); err != nil {
			return err
		}
	}
	if rule.failure != "" {
		return errors.New(rule.failure)
	}
	i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-out=") })
	if i < 0 {
		return errors.New("only a plan with -out=FILE is replayed")
	}
	saved := strings.TrimPrefix(args[i], "-out=")
	if os.Getenv("RECORD") != "" {
		return record(rule.recording, saved, args)
	}
	return savePlan(rule.recording, saved)
}

func findRule(call planCall) (planRule, error) {
	text, err := os.ReadFile(os.Getenv("REPLAY_RULES"))
	if err != nil {
		return planRule{}, err
	}
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(text))) {
		var words []string
		if err := json.Unmarshal(line, &words); err != nil {
			return planRule{}, err
		}
		rule, err := parseRule(words)
		if err != nil {
			return rule, err
		}
		if call.code, err = readAll(rule.files); err != nil {
			return rule, err
		}
		if !slices.ContainsFunc(rule.conditions, func(holds func(planCall) bool) bool { return !holds(call) }) {
			return rule, nil
		}
	}
	return planRule{}, errors.New("no replay rule fits this plan")
}

func readAll(glob string) (string, error) {
	names, err := filepath.Glob(glob)
	var all []byte
	for _, name := range names {
		text, readErr := os.ReadFile(name)
		all, err = append(all, text...), errors.Join(err, readErr)
	}
	return string(all), err
}

// savePlan writes a zip archive with a state in it, as a real saved plan is. The state is empty.
func savePlan(recording, path string) error {
	var saved bytes.Buffer
	archive := zip.NewWriter(&saved)
	for name, text := range map[string]string{
		"recording": recording,
		"tfstate":   `{"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"replayed","resources":[]}`,
	} {
		file, err := archive.Create(name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, text); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), os.WriteFile(path, saved.Bytes(), 0o600))
}

func showSaved(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	recording, err := fs.ReadFile(archive, "recording")
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	return printRecording(string(recording))
}

func recordingPath(name string) string { return filepath.Join(os.Getenv("FIXTURES"), "plans", name) }

// trialDir matches the name of a trial's temporary directory, which differs from that in a recording.
var trialDir = regexp.MustCompile(`tfignore-trial-\w+`)

func printRecording(name string) error {
	text, err := os.ReadFile(recordingPath(name))
	if dir, _ := os.Getwd(); err == nil { // The call has been logged with its directory.
		_, err = os.Stdout.Write(trialDir.ReplaceAllLiteral(text, []byte(trialDir.FindString(dir))))
	}
	return err
}

// listWorkspaces does as the local backend does, which keeps a directory for each one.
func listWorkspaces(selected string) {
	names := []string{"default"}
	entries, _ := os.ReadDir("terraform.tfstate.d") // It is absent until there is a second workspace.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range names {
		if name == selected {
			fmt.Println("*", name)
		} else {
			fmt.Println(" ", name)
		}
	}
}

// record makes the plan with the real program, and keeps its JSON.
func record(recording, saved string, args []string) error {
	if err := runReal(os.Stdout, args...); err != nil {
		return err
	}
	var plan bytes.Buffer
	if err := runReal(&plan, "show", "-json", saved); err != nil {
		return err
	}
	return os.WriteFile(recordingPath(recording), plan.Bytes(), 0o644)
}

func runReal(stdout io.Writer, args ...string) error {
	command := exec.Command(os.Getenv("RECORD"), args...)
	command.Stdout, command.Stderr = stdout, os.Stderr
	return command.Run()
}
