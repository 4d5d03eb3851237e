package importer

import (
	"fmt"
	"path"
	"strings"

	"kelix/markdown/lazy"
	"kelix/planning"
)

const (
	editionMark = " @ "
	// unservedMark lists requirements that came with no task. The owner may
	// well delete these, and they must not come back.
	unservedMark = "source: no task for "
)

// mark is the note by which a later import knows what an earlier one wrote,
// whatever the owner has since done to its ID and title.
type mark struct {
	origin string // the source's place and edition
	key    string
	print  string // of the title in the source
}

var markLine = lazy.Regexp(`^source: (.+)#(\S*) \(([0-9a-f]{6})\)$`)

func newMark(origin, key, title string) mark {
	const digits, longestKey = 6, 80
	return mark{origin, strings.NewReplacer(" ", "_", "#", "").Replace(planning.OneLine(key, longestKey)), planning.Fingerprint(title)[:digits]}
}

func (m mark) String() string { return fmt.Sprintf("source: %s#%s (%s)", m.origin, m.key, m.print) }

func findMark(text string) mark {
	for line := range strings.Lines(text) {
		if m := markLine().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			return mark{m[1], m[2], m[3]}
		}
	}
	return mark{}
}

func findUnserved(text string) (keys []string) {
	for line := range strings.Lines(text) {
		if list, ok := strings.CutPrefix(strings.TrimSpace(line), unservedMark); ok {
			keys = append(keys, strings.Split(list, ", ")...)
		}
	}
	return keys
}

func (s *Source) origin() string {
	const longest = 300
	if s.edition == "" {
		return planning.OneLine(s.place, longest)
	}
	return planning.OneLine(s.place+editionMark+s.edition, longest)
}

// leaf is the part of an origin that survives a move.
func leaf(origin string) string {
	place, _, _ := strings.Cut(origin, editionMark)
	if path.Base(place) == "tasks.md" {
		return folderName(place)
	}
	return path.Base(place)
}

// formerOrigin returns the name under which the plan knows a source. One that
// has moved, as ralphex moves a finished plan, is known by its titles.
func formerOrigin(s *Source, known []entry, present map[string]bool) string {
	origin, prints := s.origin(), map[string]bool{}
	for _, t := range s.tasks {
		prints[newMark("", "", t.title).print] = true
	}
	votes := map[string]int{}
	for _, e := range known {
		switch {
		case e.origin == origin:
			return origin
		case e.origin == "" || present[e.origin] || leaf(e.origin) != leaf(origin):
		case prints[e.print]:
			votes[e.origin]++
		default:
			votes[e.origin]--
		}
	}
	for _, e := range known {
		if votes[e.origin] > 0 {
			return e.origin
		}
	}
	return origin
}

// wanted is a task or phase of the source, as it would be written.
type wanted struct {
	mark
	id, title string
}

// match returns, for each wanted thing, the entry that stands for it, or nil.
// The title counts for more than the key, since tools renumber.
func match(wants []wanted, known []entry) []*entry {
	if len(wants) == 0 {
		return nil
	}
	found, used := make([]*entry, len(wants)), map[*entry]bool{}
	pair := func(identify func(wanted) (wanted, bool)) (paired []int) {
		queues := map[wanted][]*entry{}
		for i := range known {
			if identity, ok := identify(known[i].wanted); ok && !used[&known[i]] {
				queues[identity] = append(queues[identity], &known[i])
			}
		}
		for i, want := range wants {
			if identity, ok := identify(want); ok && found[i] == nil && len(queues[identity]) > 0 {
				found[i], queues[identity] = queues[identity][0], queues[identity][1:]
				used[found[i]], paired = true, append(paired, i)
			}
		}
		return paired
	}
	pair(func(w wanted) (wanted, bool) { return wanted{mark: w.mark}, true })
	pair(func(w wanted) (wanted, bool) { return wanted{mark: mark{origin: w.origin, print: w.print}}, true })
	// The owner may have deleted the mark.
	pair(func(w wanted) (wanted, bool) {
		return wanted{id: w.id, title: w.title}, w.id != "" && (w.origin == "" || w.origin == wants[0].origin)
	})
	sameTitles := len(used)
	reworded := pair(func(w wanted) (wanted, bool) { return wanted{mark: mark{origin: w.origin, key: w.key}}, w.key != "" })
	// With not one title left, this is a new plan that starts the numbers again.
	if sameTitles == 0 && len(reworded) > 1 {
		clear(found)
	}
	return found
}
