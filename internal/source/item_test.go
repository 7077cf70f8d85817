package source

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestItemIsAlikeInSmallAndLargeObjects(t *testing.T) {
	for _, size := range []int{0, 100} {
		for _, computed := range []string{"", `(var.key) = "computed"`} {
			text := "{\na = \"first\"\n\"a\" = \"last\"\n" + computed + "\n"
			for i := range size {
				text += fmt.Sprintf("k%d = 0\n", i)
			}
			expr, _ := hclsyntax.ParseExpression([]byte(text+"}"), "", hcl.InitialPos)
			value, certain := Item(expr, "a")
			if got, _ := String(value); got != "last" || !certain {
				t.Errorf("with %d more keys and %q, a is %q and certain is %t", size, computed, got, certain)
			}
			if value, certain := Item(expr, "b"); value != nil || certain != (computed == "") {
				t.Errorf("with %d more keys and %q, b is %v and certain is %t", size, computed, value, certain)
			}
		}
	}
}
