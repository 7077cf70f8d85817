package source_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/source"
)

func TestIndexAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		letters := make([]byte, random.IntN(most))
		for i := range letters {
			letters[i] = "eyq"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 20_000 {
		whole, word := text(12), text(5)
		if got, want := source.Index([]byte(whole), word), strings.Index(whole, word); got != want {
			t.Fatalf("%q is at %d in %q, not at %d", word, want, whole, got)
		}
	}
}
