package source

import (
	"fmt"
	"sync"
)

// These keep the HCL parser within seconds and well under 2 GB. It recurses on
// brackets and prefix operators, and is quadratic in the pieces of a template
// and the digits of a number.
const (
	maxDepth        = 200
	maxOperators    = 20_000 // in one top-level block
	maxBlockTokens  = 500_000
	maxTokens       = 2_000_000
	maxWordBytes    = 10_000
	maxHeredocLines = 15_000
	// The cost of one heredoc of maxHeredocLines lines of 80 bytes.
	maxTemplateCost = maxHeredocLines * maxHeredocLines * (80 + pieceCost)
	pieceCost       = 200
)

var (
	pastDepth        = past(maxDepth, "nested brackets")
	pastOperators    = past(maxOperators, "operators in a block")
	pastBlockTokens  = past(maxBlockTokens, "tokens in a block")
	pastTokens       = past(maxTokens, "tokens in a file")
	pastWordBytes    = past(maxWordBytes, "bytes in a name or number")
	pastHeredocLines = past(maxHeredocLines, "lines in a heredoc (fewer where they are long, or the file has several)")
)

func past(limit int, what string) string {
	return fmt.Sprintf("past the limit of %d %s; simplify the file, or leave it out", limit, what)
}

var largeParse sync.Mutex

// takeTurn lets one large parse run at a time, since a parse takes over a hundred
// times its input in memory.
func takeTurn(text []byte) (done func()) {
	if len(text) <= 256<<10 {
		return func() {}
	}
	largeParse.Lock()
	return largeParse.Unlock
}
