package lsp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const deployment = `resource "kubernetes_deployment_v1" "web" {
  metadata {
    labels = { team = "🙂", app = "web" }
  }
  spec {
    replicas = 2
    template {
      metadata {}
      spec {
        container {
          name = "app"
        }
        container {
          name  = "sidecar"
          image = "proxy:1"
        }
      }
    }
  }
`

const sidecarImage = "spec[0].template[0].spec[0].container[1].image"

func (e *editor) completions(text string) map[string]gjson.Result {
	items := map[string]gjson.Result{}
	for _, item := range e.call("textDocument/completion", "%s", e.show("main.tf", text)).Get("items").Array() {
		items[item.Get("filterText").Str] = item
	}
	return items
}

func TestCompletionWorksWhileTheListDoesNotParse(t *testing.T) {
	e := newEditor(t)
	// The brackets ‹ and › enclose what the entry replaces.
	for _, rest := range []string{
		"[‹‸›]\n}\n}\n",
		"[‹‸›",
		"[‹spec[0].‸›\n}\n}\n",
		"[‹spec[‸›]\n}\n}\n",
		"[‹sp‸ec[0]›]\n}\n}\n",
		"[metadata[0].labels[\"🙂]\"], ‹metadata[0].labels[\"‸\"]›]\n}\n}\n",
		"[‹metadata[0].labels[\"a.b/‸›\n}\n}\n",
		"[ # a ]\n  id, /* } */\n  ‹s‸›\n  prevent_destroy = true\n}\n}\n",
		"[\n‹‸›\n  precondition {\n}\n}\n}\n",
		"[‹metadata[0].labels[\"‸›, id, metadata[0].labels[\"team\"]]\n}\n}\n",
		"[‹metadata[0].labels[\"‸›] # the \"app\"\n}\n}\n",
		"[‹s‸›\n}\n" + vpcIgnoring(""),
		"[‹s‸›]\n}\n}\nresource \"broken {",
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(deployment+"lifecycle {\nignore_changes = "+rest, "\n", newline)
			entry := sidecarImage
			if strings.Contains(rest, "‹metadata") {
				entry = `metadata[0].labels["app"]`
			}
			item := e.completions(strings.NewReplacer("‹", "", "›", "").Replace(text))[entry]
			before, _, _ := strings.Cut(text, "‹")
			_, after, _ := strings.Cut(text, "›")
			want := before + entry + after
			if !item.Exists() || edited(e.texts["main.tf"], item.Get("textEdit")) != want {
				t.Errorf("%q gets %s", rest, item)
			}
		}
	}
	if !e.completions(deployment + "lifecycle { ignore_changes = [‸ }\n}\n")[sidecarImage].Exists() {
		t.Error("a block on one line gets nothing")
	}
	for _, rest := range []string{"ignore_changes = []‸\n", "ignore_changes = [ # ‸\n]\n", "# ignore_changes = [‸\n",
		"ignore_changes = [\nreplace_triggered_by = [‸]\n", "‸ignore_changes = []\n"} {
		if items := e.completions(deployment + "lifecycle {\n" + rest + "}\n}\n"); len(items) > 0 {
			t.Errorf("%q is no list, and gets %d entries", rest, len(items))
		}
	}
}

func TestCompletionLosesNoText(t *testing.T) {
	e := newEditor(t)
	// An empty list stands for no offer.
	for before, after := range map[string]string{
		"‸cidr_block": "tags, cidr_block", "cidr_block,‸ipv6_cidr_block": "cidr_block,tags, ipv6_cidr_block",
		"t‸ags": "tags", "ta‸cidr_block": "", `tags["‸a b"]`: "", "tags[ ‸ ]": "", `tags[ "a‸" ]`: "",
		"‸tags": "", "/* a\rb */\n‸\ncidr_block": "",
	} {
		item := e.completions(vpcIgnoring(before))["tags"]
		if item.Exists() != (after != "") ||
			item.Exists() && edited(e.texts["main.tf"], item.Get("textEdit")) != vpcIgnoring(after) {
			t.Errorf("%q gets %s", before, item)
		}
	}
}

func TestCompletionOffersOnlyEntriesThatWork(t *testing.T) {
	e := newEditor(t)
	items := e.completions(deployment + "lifecycle {\nignore_changes = [spec[0].replicas, ‸]\n}\n}\n")
	const restart = `spec[0].template[0].metadata[0].annotations["kubectl.kubernetes.io/restartedAt"]`
	for entry, detail := range map[string]string{
		sidecarImage: `container "sidecar"`, `metadata[0].labels["team"]`: "", restart: "preset kubectl-restart",
	} {
		if item := items[entry]; !item.Exists() || !strings.Contains(item.Get("detail").Str, detail) {
			t.Errorf("%s is offered as %s", entry, item)
		}
	}
	for _, entry := range []string{"spec[0].replicas", "metadata[0].uid", "spec[0].strategy[0].type",
		strings.Replace(sidecarImage, "[1]", "[2]", 1)} {
		if items[entry].Exists() {
			t.Errorf("%s is offered", entry)
		}
	}
	for entry := range items {
		e.show("main.tf", deployment+"lifecycle {\nignore_changes = ["+entry+"]\n}\n}\n")
		for _, shown := range e.diagnostics("main.tf") {
			if !strings.HasPrefix(shown, "hides-managed-keys") {
				t.Errorf("%s is offered, and gets %s", entry, shown)
			}
		}
	}
	if items := e.completions(vpcIgnoring("‸")); items["tags_all"].Exists() || !items["tags"].Exists() {
		t.Error("want tags, and not tags_all")
	}
}

func TestCompletionKeepsToTheTypedPosition(t *testing.T) {
	e := newEditor(t)
	exact := strings.TrimSuffix(sidecarImage, "ge")
	for typed, label := range map[string]string{exact: "image", "cont.ima": sidecarImage} {
		items := e.completions(deployment + "lifecycle {\nignore_changes = [" + typed + "‸]\n}\n}\n")
		hasOther := items[strings.Replace(sidecarImage, "[1]", "[0]", 1)].Exists()
		if items[sidecarImage].Get("label").Str != label || hasOther != (typed == "cont.ima") {
			t.Errorf("%s gets %d entries", typed, len(items))
		}
	}
}

func TestCompletionBelowAGuessedPositionFollowsTheTyping(t *testing.T) {
	e := newEditor(t)
	const container = "spec[0].template[0].spec[0].container[0]"
	text := strings.Replace(deployment, "container {", "dynamic \"container\" {\nfor_each = var.all\ncontent {}\n}\n"+
		"container {", 1) + "lifecycle {\nignore_changes = [%s‸]\n}\n}\n"
	items := e.completions(fmt.Sprintf(text, ""))
	if !items[container+".image"].Exists() || items[container+".resources[0].limits"].Exists() {
		t.Error("want one step below the position")
	}
	if !e.completions(fmt.Sprintf(text, container+".resources"))[container+".resources[0].limits"].Exists() {
		t.Error("want one step past the typing")
	}
}

func TestHover(t *testing.T) {
	e := newEditor(t)
	text := deployment + "  lifecycle {\n    ignore_changes = [metadata[0].labels[\"app\"], " + sidecarImage +
		", spec[0].replicas, metadata[0].labels.x]\n  }\n}\n"
	const because = " are not applied to the existing object, because of the entry "
	for _, c := range [][2]string{
		{`image = "proxy`, "Edits here" + because + sidecarImage + " at main.tf:21."},
		{`app = "web"`, "Edits here" + because + `metadata[0].labels["app"]`},
		{"labels = {", `Edits to metadata[0].labels["app"]` + because},
		{"team =", ""},
		{`name = "app"`, ""},
		{"replicas,", "hides every change to spec[0].replicas."},
		{"replicas,", "Preset: hpa\n"},
		{"labels.x", "hides nothing"},
	} {
		at := e.show("main.tf", strings.Replace(text, c[0], "‸"+c[0], 1))
		got := e.call("textDocument/hover", "%s", at).Get("contents.value").Str
		if !strings.Contains(got, c[1]) || c[1] == "" && got != "" {
			t.Errorf("on %s, want %q, got %q", c[0], c[1], got)
		}
	}
	for entry, want := range map[string]string{
		"tags":         "hides every change to tags, and to all inside it.",
		"arn":          "hides nothing: only the provider sets arn.",
		"tags_all":     "does not work as it seems: ",
		"var.a + 1":    "Terraform rejects this entry: ",
		"no_such_name": "is not known, since ",
	} {
		got := e.call("textDocument/hover", "%s", e.show("main.tf", vpcIgnoring("‸"+entry))).Get("contents.value").Str
		e.expectOne([]string{got}, want)
	}
	e.save("override.tf", vpcIgnoring("cidr_block"))
	replaced := e.call("textDocument/hover", "%s", e.show("main.tf", vpcIgnoring("‸tags"))).Get("contents.value").Str
	e.expect([]string{replaced}, "This entry does nothing, because the list in override.tf replaces this one.")
}
