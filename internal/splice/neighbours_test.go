package splice

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

func blocksOf(t testing.TB, src []byte) hclsyntax.Blocks {
	t.Helper()
	file, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return file.Body.(*hclsyntax.Body).Blocks
}

func TestNeighboursAgreeWithFormattingTheWholeFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	end := func() string { return pick("\n", " # c\n", " # c\n", " // c\n", " /* c */\n") }
	verdicts := map[bool]int{}
	for range 1000 {
		text := ""
		for range 4 {
			text += pick("", "", "", "\n", "# own line\n", "/* a\nb */ ") +
				pick("a", "longer", "a \"e\u0301\"", "much_longer_still") +
				pick(" {}", " { b = 1 }", " {"+end()+pick("b = 1", "wide_argument = 1")+end()+"}") + end()
		}
		src := hclwrite.Format([]byte(text))
		neighbours := NewNeighbours(src)
		for _, block := range blocksOf(t, src) {
			from, to := block.Range().Start.Byte, block.Range().End.Byte
			if !mayHoldComment(src[to:lineEnd(src, to)]) ||
				!mayHoldComment(src[lineEnd(src, to):lineEnd(src, lineEnd(src, to))]) {
				continue
			}
			edited := pick(string(src[from:to]), block.Type+" {\n  c = 1\n}", block.Type+" {\n  c = 1 # c\n}")
			want := !isFormatted(slices.Concat(src[:from], []byte(edited), src[to:]))
			if verdicts[want]++; neighbours.MisalignedBy(from, to, edited) != want {
				t.Fatalf("want %t for %q at byte %d of\n%s", want, edited, from, src)
			}
		}
	}
	if verdicts[true] < 100 || verdicts[false] < 100 {
		t.Errorf("the verdicts are lopsided: %v", verdicts)
	}
}

// The time should grow as the count does.
func BenchmarkNeighbours(b *testing.B) {
	for _, count := range []int{500, 5000} {
		src := hclwrite.Format([]byte(strings.Repeat("a { # first\nb = 1 # inside\n} # end\n", count)))
		blocks := blocksOf(b, src)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				neighbours := NewNeighbours(src)
				for _, block := range blocks {
					neighbours.MisalignedBy(block.Range().Start.Byte, block.Range().End.Byte, "a {\n}")
				}
			}
		})
	}
}
