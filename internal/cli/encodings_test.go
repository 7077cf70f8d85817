package cli_test

import (
	"encoding/binary"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf16"
)

// Each way of saving a file is applied to the source, the policy and the
// expected result alike.
var savedAs = map[string]func(string) string{
	"BOM":           func(text string) string { return "\ufeff" + text },
	"CRLF":          func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM and CRLF":  func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"CRLF below LF": func(text string) string { return "# LF\n" + strings.ReplaceAll(text, "\n", "\r\n") + "# LF\n" },
	"LF below CRLF": func(text string) string { return "# CRLF\r\n" + text + "# CRLF\r\n" },
	"tabs":          func(text string) string { return strings.ReplaceAll(text, "  ", "\t") },
	"Latin-1 comments": func(text string) string {
		return "# caf\xe9\n" + strings.Replace(text, "{\n", "{\n  /* \xe9*/ # \xfc\n", 1)
	},
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
}

const oddFolder = "équipe réseau/mon app/"

func TestEveryWayOfSavingIsKept(t *testing.T) {
	for name, save := range savedAs {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{oddFolder + "main.tf": save(plain),
				oddFolder + ".tfignore.hcl": save(ownerPolicy)})
			if found := p.run("check").ends(1).stdout.String(); !strings.Contains(found, "missing-entry") {
				t.Errorf("check prints %q", found)
			}
			p.run("check", "--fix").ends(0)
			p.holds(files{oddFolder + "main.tf": save(mended)})
			p.run("check").ends(0, "no findings")
			p.run("remove", addOwner, "-w").ends(0)
			p.holds(files{oddFolder + "main.tf": save(plain)})
		})
	}
}

func TestGitAppliesThePreviewOfEveryWayOfSaving(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	before, after := files{}, files{}
	for name, save := range savedAs {
		before[oddFolder+name+".tf"], after[oddFolder+name+".tf"] = save(plain), save(mended)
	}
	p := newProject(t, before)
	apply := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin = p.dir, strings.NewReader(p.run("add", addOwner).ends(0).stdout.String())
	p.holds(before)
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	p.holds(after)
}

func TestExcludeMatchesFoldersWithSpacesAndAccents(t *testing.T) {
	p := newProject(t, files{".tfignore.hcl": "exclude = [\"équipe réseau/**\"]\n" + ownerPolicy,
		oddFolder + "main.tf": plain, "main.tf": plain})
	p.run("check", "--fix").ends(0)
	p.holds(files{oddFolder + "main.tf": plain, "main.tf": mended})
}

func asUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestUTF16IsNeverSkippedInSilence(t *testing.T) {
	const complaint = "this file is UTF-16, and it must be UTF-8"
	for name, save := range map[string]func(string) string{
		"little-endian":          func(text string) string { return asUTF16(binary.LittleEndian, "\ufeff"+text) },
		"big-endian":             func(text string) string { return asUTF16(binary.BigEndian, "\ufeff"+text) },
		"little-endian, no mark": func(text string) string { return asUTF16(binary.LittleEndian, text) },
		"big-endian, no mark":    func(text string) string { return asUTF16(binary.BigEndian, text) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"wide.tf": save(plain), "main.tf": plain, "schema.json": save("{}")})
			p.run("check").ends(2, "wide.tf:1:1: error: "+complaint)
			p.run("list").ends(2, "wide.tf:1:1: error: "+complaint)
			p.run("add", addOwner, "main.tf").ends(0, "wide.tf: note: not read", complaint)
			p.run("add", addOwner, "--schema", "schema.json").ends(2, "schema.json:1:1: error: "+complaint)
			p.run("add", addOwner, "-w").ends(2, "wide.tf:1:1: error: "+complaint)
			p.holds(files{"wide.tf": save(plain), "main.tf": mended})

			p = newProject(t, files{".tfignore.hcl": save(ownerPolicy), "main.tf": plain})
			p.run("check").ends(2, ".tfignore.hcl:1:1: error: "+complaint)
		})
	}
}

func TestUnreadableTextIsNamed(t *testing.T) {
	for text, complaint := range map[string]string{
		strings.ReplaceAll("# first\n"+plain, "\n", "\r"):  "a line ends in CR alone",
		strings.Replace(plain, "10.0.0.0/16", "\xe9 ", 1):  "must be UTF-8",
		strings.Replace(plain, "cidr_block", "caf\xe9", 1): "must be UTF-8",
		"\ufeff" + plain + "\ufefflocals {\n}\n":           "a byte order mark may only start a file",
	} {
		p := newProject(t, files{"main.tf": text})
		p.run("check").ends(2, "main.tf:", complaint)
		p.run("add", addOwner, "-w").ends(2, "main.tf:", complaint)
		p.holds(files{"main.tf": text})
	}
}
