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

// An entry, spelled as a person would type it, narrows the one that is there. A
// second call finds it covered.
func ExampleEnsure() {
	src := []byte(`resource "aws_instance" "web" {
  lifecycle {
    ignore_changes = [tags]
  }
}
`)
	aws := schema.NewCatalog("").Find("hashicorp/aws", "~> 6.0")[0]
	instance, err := aws.Resource("aws_instance")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range []string{"tags.Owner", "ami", "ami"} {
		var results []rewrite.Result
		src, results, err = rewrite.Ensure(src,
			rewrite.Request{Resource: "aws_instance.web", Schema: instance, Entry: entry, Narrow: true})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(results[0].Action, results[0].Paths[0])
	}
	fmt.Print(string(src))
	// Output:
	// narrowed tags["Owner"]
	// inserted ami
	// covered ami
	// resource "aws_instance" "web" {
	//   lifecycle {
	//     ignore_changes = [tags["Owner"], ami]
	//   }
	// }
}
