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

// tag shortens a source's name to a word or two, for use inside IDs.
func tag(name string) string {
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

// variant returns the nth choice for an ID that may be taken.
func variant(id, tag string, n int) string {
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

// namer gives out the IDs of one sort of thing.
type namer struct {
	taken   func(id string) bool
	tag     string
	given   map[string]bool
	last    int
	renamed []string
}

func newNamer(taken func(string) bool, tag string) *namer {
	return &namer{taken: taken, tag: tag, given: map[string]bool{}}
}

func (n *namer) reserve(id string) { n.given[strings.ToLower(id)] = true }

func (n *namer) isFree(id string) bool { return !n.given[strings.ToLower(id)] && !n.taken(id) }

// name returns a free ID, as near to the source's own as it can.
func (n *namer) name(own string) string {
	preferred, id := preferredID(own), ""
	for i := 0; id == "" || !n.isFree(id); i++ {
		if id = variant(preferred, n.tag, i); preferred == "" {
			n.last++
			id = fmt.Sprintf("%s-%d", strings.ToUpper(n.tag), n.last)
		}
	}
	if own != "" && id != own {
		n.renamed = append(n.renamed, own+" is "+id)
	}
	n.reserve(id)
	return id
}
