package importer

import (
	"cmp"
	"slices"

	"kelix/markdown/lazy"
)

const cancelledWords = `(?:cancell?ed|removed|skipped|deferred|dropped|descoped|abandoned|postponed|superseded|obsolete|out[ -]of[ -]scope|won'?t[ _-]?(?:do|fix))`

var (
	cancelledStatus = lazy.Regexp(`(?i)^[^\pL]*` + cancelledWords + `(?:$|[^\pL ]| +(?:[^f]|f[^r]))`)
	// cancelledLabel wants the word set apart, since "Deferred loading" and "(deferred
	// from phase 2)" are work to be done.
	cancelledLabel = lazy.Regexp(`(?i)(?:^|[(\[—–\p{So}\x{FE0F}]|\s--?\s|\*\*|~~)[\s*_]*` + cancelledWords +
		`(?:[*_\s]*(?:$|[)\]:;,.(—–]|-\s)|\s+(?:to|until|by|per|because|in favou?r|for now|from scope|indefinitely|permanently|\d{4}-))`)
	// struckThrough leaves out "~~old words~~ new words".
	struckThrough = lazy.Regexp(`^[*\s]*~~[^~]+~~[*\s]*(?:$|[(\[:—–\p{So}-]|(?i:` + cancelledWords + `))`)
)

// leaveOutCancelled removes the tasks that the source has cancelled. Some
// people strike through what they finish, so a ticked one stays.
func (s *Source) leaveOutCancelled() {
	var names []string
	gone := map[string]bool{}
	for _, t := range s.tasks {
		if t.cancelled = t.cancelled || !t.done && struckThrough().MatchString(t.title); t.cancelled {
			names, gone[looseKey(t.key)] = append(names, cmp.Or(t.key, excerpt(t.title))), true
		}
	}
	for _, t := range s.tasks {
		for _, dep := range t.after {
			if dep.cancelled {
				t.after = append(t.after, dep.after...)
			}
		}
		t.after = slices.DeleteFunc(t.after, isCancelled)
	}
	s.phases = slices.DeleteFunc(s.phases, func(p *phase) bool {
		if s.hasOnlyCancelledTasks(p) {
			s.warnings.add("left out phase %s, as all its tasks are cancelled", p.key)
		}
		return s.hasOnlyCancelledTasks(p)
	})
	s.tasks = slices.DeleteFunc(s.tasks, isCancelled)
	for _, t := range s.tasks {
		delete(gone, looseKey(t.key))
	}
	for _, t := range s.tasks {
		t.deps = slices.DeleteFunc(t.deps, func(key string) bool {
			if gone[looseKey(key)] {
				s.warnings.add("%s: dropped its dependency on %s, which is cancelled", cmp.Or(t.key, excerpt(t.title)), key)
			}
			return gone[looseKey(key)]
		})
	}
	s.missedIDs = slices.DeleteFunc(s.missedIDs, func(id string) bool { return gone[looseKey(id)] })
	s.warnings.addAbout(names, "left out, as tasks that the source has cancelled or put off")
}

// hasOnlyCancelledTasks knows an open phase whose tasks are all cancelled. Kept with none,
// it would be planned afresh.
func (s *Source) hasOnlyCancelledTasks(p *phase) bool {
	tasks := s.tasksOf(p)
	return !p.done && len(tasks) > 0 && len(slices.DeleteFunc(tasks, isCancelled)) == 0
}

func isCancelled(t *task) bool { return t.cancelled }
