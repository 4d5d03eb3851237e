package planning

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const longestID = 64

// validID reports whether a word may name a task, phase or requirement. Such
// a word is one harmless element of a path, and plain text to a shell.
func validID(word string) bool {
	for i, r := range word {
		isMark := r == '#' || i > 0 && (strings.ContainsRune("._-", r) || unicode.IsMark(r))
		if !isMark && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return false
		}
	}
	return word != "" && len(word) <= longestID && !strings.Contains(word, "..")
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// looseID is what two spellings of one ID have in common.
func looseID(id string) string {
	id = strings.ToLower(norm.NFKC.String(id))
	if !strings.Contains(id, "0") {
		return id
	}
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	loose := make([]byte, 0, len(id))
	for i := range len(id) {
		startsNumber := len(loose) == 0 || !isDigit(loose[len(loose)-1])
		if id[i] != '0' || !startsNumber || i+1 == len(id) || !isDigit(id[i+1]) {
			loose = append(loose, id[i])
		}
	}
	return string(loose)
}

// SameID reports whether two IDs differ at most in case, width and leading zeros.
func SameID(a, b string) bool { return looseID(a) == looseID(b) }

// index finds things by a reference to their ID.
type index[T any] struct {
	ids   []string
	exact map[string]T
	loose map[string][]string
	hints int
}

func (x *index[T]) reserve(size int) {
	x.ids, x.exact = make([]string, 0, size), make(map[string]T, size)
}

func (x *index[T]) add(id string, value T) {
	if x.exact == nil {
		x.exact = map[string]T{}
	}
	if _, known := x.exact[id]; !known {
		x.ids = append(x.ids, id)
	}
	x.exact[id] = value
	x.loose = nil
}

// find allows a reference to differ in case or leading zeros where only one
// ID fits.
func (x *index[T]) find(reference string) (T, bool) {
	value, ok := x.exact[reference]
	if !ok && len(x.ids) > 0 {
		if fits := x.looseMatches(reference); len(fits) == 1 {
			return x.exact[fits[0]], true
		}
	}
	return value, ok
}

func (x *index[T]) looseMatches(reference string) []string {
	if x.loose == nil {
		x.loose = map[string][]string{}
		for _, id := range x.ids {
			key := looseID(id)
			x.loose[key] = append(x.loose[key], id)
		}
	}
	return x.loose[looseID(reference)]
}

// hint says how to mend a reference that find did not resolve.
func (x *index[T]) hint(reference, fallback string) string {
	// A suggestion reads every ID, so a plan that is wrong throughout gets few.
	const mostSuggestions = 50
	if fits := x.looseMatches(reference); len(fits) > 1 {
		return fmt.Sprintf("it fits both %s and %s: write one of them exactly", fits[0], fits[1])
	}
	if x.hints++; x.hints > mostSuggestions {
		return fallback
	}
	return Suggest(reference, x.ids, fallback)
}
