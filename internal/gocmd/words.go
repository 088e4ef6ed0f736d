package gocmd

import (
	"fmt"
	"strings"
)

// The go command keeps lists of words in CC, GOFLAGS, -toolexec and -extld. A
// word may be in single or double quotes, and there are no escapes.

// SplitWords reads such a list.
func SplitWords(list string) (words []string, err error) {
	for rest := strings.TrimSpace(list); rest != ""; rest = strings.TrimSpace(rest) {
		var word string
		if quote := rest[:1]; quote == `"` || quote == "'" {
			var closed bool
			if word, rest, closed = strings.Cut(rest[1:], quote); !closed {
				return nil, fmt.Errorf("unterminated %s in %q", quote, list)
			}
		} else {
			word = strings.Fields(rest)[0]
			rest = rest[len(word):]
		}
		words = append(words, word)
	}
	return words, nil
}

// JoinWords writes such a list.
func JoinWords(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && !strings.ContainsAny(word, " \t\r\n'\""):
			quoted[i] = word
		case !strings.Contains(word, "'"):
			quoted[i] = "'" + word + "'"
		case !strings.Contains(word, `"`):
			quoted[i] = `"` + word + `"`
		default:
			return "", fmt.Errorf("the go command cannot be given %q, which has both kinds of quote", word)
		}
	}
	return strings.Join(quoted, " "), nil
}
