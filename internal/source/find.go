package source

import "bytes"

// rarity ranks the bytes of words from the commonest in Terraform code to the rarest.
var rarity = func() (ranks [256]byte) {
	for rank, c := range []byte(` etarsoinc_lmp"du=.-gfvbyhwk/xzqj`) {
		ranks[c] = byte(rank)
	}
	return ranks
}()

// Index is bytes.Index. It looks for a word's rarest byte and not its first, which on
// Terraform code is several times faster.
func Index(text []byte, word string) int {
	rarest := 0
	for i := range word {
		if rarity[word[i]] > rarity[word[rarest]] {
			rarest = i
		}
	}
	if word == "" {
		return 0
	}
	for start := 0; start+len(word) <= len(text); start++ {
		skipped := bytes.IndexByte(text[start+rarest:], word[rarest])
		if start += skipped; skipped < 0 || start+len(word) > len(text) {
			break
		}
		if text[start] == word[0] && string(text[start:start+len(word)]) == word {
			return start
		}
	}
	return -1
}
