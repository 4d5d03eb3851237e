package memory

import (
	"iter"
	"strings"
	"sync"
	"unicode"
)

// In a short file even these would be rare.
var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`about after all also always an and any are as at be been before but by can do does each
		for from has have if in into is it its must never no not of on only or should so than that the their then there
		these they this to use was we were when which while will with you`) {
		words[word] = true
	}
	return words
})

// termCache remembers the terms of each word, since most words come again.
type termCache map[string][]string

func (v termCache) terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordPart(r) }) {
			terms, ok := v[word]
			if !ok {
				terms = termsOf(word)
				v[word] = terms
			}
			for _, term := range terms {
				if !yield(term) {
					return
				}
			}
		}
	}
}

// termsOf returns the stems of a word and of its camelCase parts. In scripts
// that are written without spaces, each pair of characters is a part.
func termsOf(word string) []string {
	parts := splitCamelCase([]rune(word))
	if len(parts) > 1 {
		parts = append(parts, word) // "GitHub" is also written "github"
	}
	var terms []string
	for _, part := range parts {
		if part = strings.ToLower(part); len(part) > 1 && !stopWords()[part] {
			terms = append(terms, stem(part))
		}
	}
	return terms
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func splitCamelCase(word []rune) []string {
	var parts []string
	start := 0
	for end := 1; end <= len(word); end++ {
		if end < len(word) && !startsPart(word, end) {
			continue
		}
		if isUnspaced(word[start]) && end-start > 1 {
			for i := start; i+1 < end; i++ {
				parts = append(parts, string(word[i:i+2]))
			}
		} else {
			parts = append(parts, string(word[start:end]))
		}
		start = end
	}
	return parts
}

func startsPart(word []rune, at int) bool {
	previous, r := word[at-1], word[at]
	endsAcronym := at+2 < len(word) && unicode.IsLower(word[at+1]) // the S of HTTPServer, not the L of URLs
	return isUnspaced(previous) != isUnspaced(r) || unicode.IsUpper(r) && (unicode.IsLower(previous) || endsAcronym)
}

var suffixes = []struct{ from, to string }{{"ies", "y"}, {"ied", "y"}, {"ss", "ss"}, {"ions", ""}, {"ion", ""}, {"ings", ""}, {"ing", ""}, {"ed", ""}, {"s", ""}}

// stem gives the forms of an English word one spelling, which need be no word.
func stem(word string) string {
	const shortest = 3
	for _, ending := range suffixes {
		if root, ok := strings.CutSuffix(word, ending.from); ok && len(root)+len(ending.to) >= shortest {
			word = root + ending.to
			break
		}
	}
	if len(word) > shortest {
		word = strings.TrimSuffix(word, "e")
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
