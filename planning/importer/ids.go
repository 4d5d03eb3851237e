package importer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"kelix/markdown/lazy"
)

var (
	plainID     = lazy.Regexp(`^[\pL\pN]+(?:[._-][\pL\pN]+)*$`)
	numberFirst = lazy.Regexp(`^\d+-`)
)

// slug makes a valid ID of any words, or returns "".
func slug(words string) string {
	const longest = 40
	id := strings.Join(strings.FieldsFunc(strings.ToLower(words), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	return strings.TrimRight(strings.ToValidUTF8(id[:min(len(id), longest)], ""), "-")
}

// shortName shortens a source's name to a word or two, for use inside IDs.
func shortName(name string) string {
	const longest = 14
	words := strings.Split(numberFirst().ReplaceAllString(slug(name), ""), "-")
	short := words[0]
	if len(words) > 1 && len(short)+len(words[1]) < longest {
		short += "-" + words[1]
	}
	return cmp.Or(strings.ToValidUTF8(short[:min(len(short), longest)], ""), "plan")
}

// preferredID returns a name as it is if it can be an ID, with room for a tag.
func preferredID(name string) string {
	const longest = 44
	if len(name) <= longest && plainID().MatchString(name) {
		return name
	}
	return slug(name)
}

// nthID returns the nth choice for an ID that may be taken.
func nthID(id, tag string, n int) string {
	switch {
	case n == 0:
		return id
	case n == 1 && !strings.Contains(id, tag):
		return id + "-" + tag
	case strings.Contains(id, tag):
		return fmt.Sprintf("%s-%d", id, n+1)
	}
	return fmt.Sprintf("%s-%s-%d", id, tag, n)
}

// idAssigner gives out the IDs of one sort of thing.
type idAssigner struct {
	taken   func(id string) bool
	tag     string
	given   map[string]bool
	last    int
	renamed []string
}

func newIDAssigner(taken func(string) bool, tag string) *idAssigner {
	return &idAssigner{taken: taken, tag: tag, given: map[string]bool{}}
}

func (a *idAssigner) reserve(id string) { a.given[strings.ToLower(id)] = true }

func (a *idAssigner) isFree(id string) bool { return !a.given[strings.ToLower(id)] && !a.taken(id) }

// idFor returns a free ID, as near to the source's own as it can.
func (a *idAssigner) idFor(own string) string {
	preferred, id := preferredID(own), ""
	for i := 0; id == "" || !a.isFree(id); i++ {
		if id = nthID(preferred, a.tag, i); preferred == "" {
			a.last++
			id = fmt.Sprintf("%s-%d", strings.ToUpper(a.tag), a.last)
		}
	}
	if own != "" && id != own {
		a.renamed = append(a.renamed, own+" is "+id)
	}
	a.reserve(id)
	return id
}
