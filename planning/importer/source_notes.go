package importer

import (
	"fmt"
	"path"
	"strings"

	"kelix/markdown/lazy"
	"kelix/planning"
)

const (
	editionSeparator = " @ "
	// uncoveredPrefix lists requirements that came with no task. The owner may
	// well delete these, and they must not come back.
	uncoveredPrefix = "source: no task for "
)

// sourceNote is the note by which a later import knows what an earlier one wrote,
// whatever the owner has since done to its ID and title.
type sourceNote struct {
	origin      string // the source's place and edition
	key         string
	fingerprint string // of the title in the source
}

var sourceNoteLine = lazy.Regexp(`^source: (.+)#(\S*) \(([0-9a-f]{6})\)$`)

func newSourceNote(origin, key, title string) sourceNote {
	const digits, longestKey = 6, 80
	return sourceNote{origin, strings.NewReplacer(" ", "_", "#", "").Replace(planning.OneLine(key, longestKey)), planning.Fingerprint(title)[:digits]}
}

func (m sourceNote) String() string {
	return fmt.Sprintf("source: %s#%s (%s)", m.origin, m.key, m.fingerprint)
}

func findSourceNote(text string) sourceNote {
	for line := range strings.Lines(text) {
		if m := sourceNoteLine().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			return sourceNote{m[1], m[2], m[3]}
		}
	}
	return sourceNote{}
}

func findUncovered(text string) (keys []string) {
	for line := range strings.Lines(text) {
		if list, ok := strings.CutPrefix(strings.TrimSpace(line), uncoveredPrefix); ok {
			keys = append(keys, strings.Split(list, ", ")...)
		}
	}
	return keys
}

func (s *Source) origin() string {
	const longest = 300
	if s.edition == "" {
		return planning.OneLine(s.storedPath, longest)
	}
	return planning.OneLine(s.storedPath+editionSeparator+s.edition, longest)
}

// originBase is the part of an origin that survives a move.
func originBase(origin string) string {
	place, _, _ := strings.Cut(origin, editionSeparator)
	if path.Base(place) == "tasks.md" {
		return folderName(place)
	}
	return path.Base(place)
}

// formerOrigin returns the name under which the plan knows a source. One that
// has moved, as ralphex moves a finished plan, is known by its titles.
func formerOrigin(s *Source, known []existingItem, present map[string]bool) string {
	origin, prints := s.origin(), map[string]bool{}
	for _, t := range s.tasks {
		prints[newSourceNote("", "", t.title).fingerprint] = true
	}
	votes := map[string]int{}
	for _, e := range known {
		switch {
		case e.origin == origin:
			return origin
		case e.origin == "" || present[e.origin] || originBase(e.origin) != originBase(origin):
		case prints[e.fingerprint]:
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

// incoming is a task or phase of the source, as it would be written.
type incoming struct {
	sourceNote
	id, title string
}

// matchExisting returns, for each wanted thing, the entry that stands for it, or nil.
// The title counts for more than the key, since tools renumber.
func matchExisting(wants []incoming, known []existingItem) []*existingItem {
	if len(wants) == 0 {
		return nil
	}
	found, used := make([]*existingItem, len(wants)), map[*existingItem]bool{}
	pair := func(identify func(incoming) (incoming, bool)) (paired []int) {
		queues := map[incoming][]*existingItem{}
		for i := range known {
			if identity, ok := identify(known[i].incoming); ok && !used[&known[i]] {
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
	pair(func(w incoming) (incoming, bool) { return incoming{sourceNote: w.sourceNote}, true })
	pair(func(w incoming) (incoming, bool) {
		return incoming{sourceNote: sourceNote{origin: w.origin, fingerprint: w.fingerprint}}, true
	})
	// The owner may have deleted the source note.
	pair(func(w incoming) (incoming, bool) {
		return incoming{id: w.id, title: w.title}, w.id != "" && (w.origin == "" || w.origin == wants[0].origin)
	})
	sameTitles := len(used)
	reworded := pair(func(w incoming) (incoming, bool) {
		return incoming{sourceNote: sourceNote{origin: w.origin, key: w.key}}, w.key != ""
	})
	// With not one title left, this is a new plan that starts the numbers again.
	if sameTitles == 0 && len(reworded) > 1 {
		clear(found)
	}
	return found
}
