package rewrite_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

func Example() {
	src := []byte(`resource "aws_instance" "web" {
  lifecycle {
    ignore_changes = [tags] # set by others
  }
}
`)
	file, diags := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
	if diags.HasErrors() {
		log.Fatal(diags)
	}
	resource := file.Body.(*hclsyntax.Body).Blocks[0]

	list, err := rewrite.ReadList(src, resource.Body)
	if err != nil {
		log.Fatal(err)
	}
	list.Replace(0, []schema.Path{list.Entries()[0].Path.Key("Owner")}, "")
	list.Insert(schema.Path{}.Attr("ami"), "")

	edit, err := list.Edit(src, resource)
	if err != nil {
		log.Fatal(err)
	}
	edited, err := rewrite.Apply(src, edit)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(edited))
	// Output:
	// resource "aws_instance" "web" {
	//   lifecycle {
	//     ignore_changes = [tags["Owner"], ami] # set by others
	//   }
	// }
}
