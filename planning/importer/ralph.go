package importer

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
)

var firstNumber = lazy.Regexp(`-?\d+(?:\.\d+)?`)

func ralph() format {
	return format{
		name: "Ralph", lookFor: "prd.json", mainFile: "prd.json",
		mainGlobs:  []string{"prd.json", "PRD.json", "scripts/ralph/prd.json", "ralph/prd.json", ".ralph/prd.json", "plans/prd.json", "tasks/prd.json"},
		otherGlobs: []string{"progress.txt", "ralph.sh", "prompt.md"},
		accepts: func(t *fileReader, file string) bool {
			if path.Ext(file) != ".json" {
				return false
			}
			// Any JSON can hold a list, so under another name it must hold stories.
			return isOneOf(path.Base(file), "prd.json") || slices.ContainsFunc(stories(t.json(file)), func(story jsonValue) bool {
				return !story.get("passes", "status", "acceptanceCriteria", "done", "completed").isEmpty()
			})
		},
		read: readRalph,
	}
}

// stories returns the stories of a PRD, a phase or an epic.
func stories(v jsonValue) []jsonValue {
	if !v.isObject {
		return slices.DeleteFunc(slices.Clone(v.members), func(story jsonValue) bool { return !story.isObject })
	}
	var found []jsonValue
	for _, story := range v.get(storyListNames()...).members {
		if inner := story.get("userStories", "stories"); len(stories(inner)) > 0 {
			found = append(found, stories(inner)...)
		} else if story.isObject {
			found = append(found, story)
		}
	}
	if inner := v.get("prd"); len(found) == 0 && !inner.isEmpty() {
		return stories(inner)
	}
	return found
}

func readRalph(t *fileReader, file string, s *Source) {
	prd := t.json(file)
	// Ralph starts each feature by writing over prd.json, with a new branch.
	s.edition = prd.get("branchName").scalar
	s.name = path.Base(cmp.Or(s.edition, prd.get("project", "projectName", "name").scalar, s.name))
	rank, statesDeps := map[*task]float64{}, false
	add := func(story jsonValue, p *phase) {
		item := ralphStory(story)
		if about := prd.get("description", "projectDescription").scalar; about != "" && !item.done {
			item.notes = paragraphs(item.notes, "The project: "+about)
		}
		status := story.get("status").scalar
		item.cancelled = !item.done && (cancelledStatus().MatchString(status) || story.get("supersededBy").scalar != "")
		statesDeps = statesDeps || slices.ContainsFunc(story.members, func(m jsonValue) bool { return m.is(dependencyNames()...) })
		if !item.done && isOneOf(status, "blocked", "failed") {
			item.ordering = nonBlocking
			s.warnings.add("%s is %s in the source, and ready here", cmp.Or(item.key, excerpt(item.title)), excerpt(status))
		}
		cited := story.get("phase", "phaseId").scalar
		if item.phase = cmp.Or(p, s.phase(cited), s.phase("phase"+cited)); item.phase == nil && cited != "" {
			item.notes = paragraphs(item.notes, "phase: "+cited)
			if len(s.phases) > 0 {
				s.warnings.add("%s has no phase: the source does not define %s", item.key, excerpt(cited))
			}
		}
		rank[item], s.tasks = priorityRank(story.get("priority").scalar), append(s.tasks, item)
	}
	for i, entry := range prd.get("phases").members {
		p := &phase{key: cmp.Or(entry.name, entry.get("id", "phase", "number").scalar, strconv.Itoa(i+1)), goal: entry.get("goal", "description").scalar}
		p.title, p.done = cmp.Or(entry.scalar, entry.get("name", "title").scalar, p.key), isFinished(entry.get("status").scalar)
		s.phases = append(s.phases, p)
		for _, story := range stories(entry) {
			add(story, p)
		}
	}
	for _, story := range stories(prd) {
		add(story, nil)
	}
	s.applyPhaseLists(prd.get("phases").members)
	slices.SortStableFunc(s.tasks, func(a, b *task) int {
		return cmp.Or(cmp.Compare(s.position(a.phase), s.position(b.phase)), cmp.Compare(rank[a], rank[b]))
	})
	s.findMissedStories(prd)
	s.findRequirementLists(prd)
	s.leaveOutCancelled()
	// An empty list of dependencies is a statement too.
	if !statesDeps {
		s.orderToDependencies()
	}
}

// findRequirementLists keeps, for a warning, the requirements that a PRD has beside its stories.
func (s *Source) findRequirementLists(prd jsonValue) {
	for _, member := range prd.members {
		isStories := member.name == prd.get(storyListNames()...).name && len(stories(member)) > 0
		if name := strings.ToLower(member.name); !isStories && !member.isEmpty() && (strings.Contains(name, "requirement") || strings.HasPrefix(name, "nfr") || strings.Contains(name, "functional")) {
			s.missedRequirements = append(s.missedRequirements, "the list under "+excerpt(member.name))
			for _, m := range requirementRange().FindAllStringSubmatch(member.String(), -1) {
				s.missedRequirements = append(s.missedRequirements, m[0])
			}
		}
	}
}

func storyListNames() []string {
	return []string{"userStories", "stories", "tasks", "features", "items", "requirements", "epics"}
}

func dependencyNames() []string {
	return []string{"dependsOn", "dependencies", "deps", "blockedBy", "depends"}
}

// applyPhaseLists reads the phases that list their stories by ID.
func (s *Source) applyPhaseLists(entries []jsonValue) {
	for i, entry := range entries {
		for _, listed := range entry.get("userStories", "stories", "storyIds", "tasks").members {
			for _, item := range s.tasks {
				if item.phase == nil && item.key != "" && item.key == listed.scalar {
					item.phase = s.phases[i]
				}
			}
		}
	}
}

// position orders phases; having none comes last.
func (s *Source) position(p *phase) int {
	if p == nil {
		return len(s.phases)
	}
	return slices.Index(s.phases, p)
}

func ralphStory(story jsonValue) *task {
	title := story.get("title", "name", "story", "task", "description", "summary", "feature")
	deps := story.get(dependencyNames()...)
	state := story.get("passes", "passed", "done", "completed", "status", "state")
	item := &task{key: cmp.Or(story.get("id", "storyId", "key").scalar, story.name), title: title.scalar, done: isFinished(state.scalar)}
	for _, dep := range deps.list() {
		item.deps = append(item.deps, dep.key())
	}
	story.members = slices.DeleteFunc(slices.Clone(story.members), func(m jsonValue) bool {
		return m.name == title.name && title.scalar != "" || m.name == deps.name
	})
	item.notes = story.textExcept("id", "passes", "priority", "phase")
	return item
}

// priorityRank reads 1, "P0-Critical" or "high". The lowest runs first.
func priorityRank(priority string) float64 {
	if n, err := strconv.ParseFloat(firstNumber().FindString(strings.TrimLeft(priority, "Pp-")), 64); err == nil {
		return n
	}
	for rank, words := range [][]string{{"critical", "urgent", "highest"}, {"high", "must"}, {"medium", "normal", "should"}, {"low", "could"}} {
		if isOneOf(priority, words...) {
			return float64(rank)
		}
	}
	return math.Inf(1)
}
