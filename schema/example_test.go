package schema_test

import (
	"fmt"
	"log"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/schema"
)

func ExampleNode_Resolve() {
	provider := schema.NewCatalog("").Find("hashicorp/azurerm", "~> 4.0")[0]
	cluster, err := provider.Resource("azurerm_kubernetes_cluster")
	if err != nil {
		log.Fatal(err)
	}
	pattern, err := schema.ParsePattern("default_node_pool.tags.Owner")
	if err != nil {
		log.Fatal(err)
	}
	resource, _ := hclsyntax.ParseConfig([]byte("default_node_pool {}"), "main.tf", hcl.InitialPos)
	resolution, problem := cluster.Resolve(pattern, resource.Body)
	if problem != nil {
		log.Fatal(problem)
	}
	fmt.Println(resolution.Paths[0])
	// Output: default_node_pool[0].tags["Owner"]
}

func ExampleNode_Check() {
	instance, err := schema.NewCatalog("").Find("hashicorp/aws", "")[0].Resource("aws_instance")
	if err != nil {
		log.Fatal(err)
	}
	verdict := instance.Check(schema.Path{}.Attr("tags").Attr("Name"))
	fmt.Println(verdict.Works(), verdict.Reason)
	// Output: false tags is a map, and only ["key"] matches a key
}
