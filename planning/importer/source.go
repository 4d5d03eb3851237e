// Package importer reads the plans of other tools, and adds them to a kelix
// plan. Each format of plan is a row of a table and is read into one model, which
// Merge alone turns into text.
package importer

import (
	"slices"

	"kelix/planning"
)

// Source is one plan of another tool.
type Source struct {
	format     string
	file       string // its main file, as the owner would type it
	storedPath string // its name in the source notes that it leaves
	edition    string // tells apart the plans that a tool keeps in one file, one after another
	name       string // a few words, for the IDs that it cannot keep

	phases       []*phase
	requirements []*requirement
	tasks        []*task // in the order in which they are to run
	warnings     warnings
	missedIDs    []string // what looks like the ID of a task, and is none

	missedRequirements []string
	leftOut            []string // files beside the plan, each with the reason
}

// Within a source, things refer to each other by key: the name that the source
// gives them. The ID is their name in kelix, and is settled by Merge.

type phase struct {
	key, id   string
	title     string
	milestone string
	goal      string
	notes     string
	context   string
	done      bool
	cancelled bool
}

type requirement struct {
	key   string
	text  string
	notes string
	phase *phase
	done  bool
}

type task struct {
	key, id   string // the key may be empty
	title     string
	notes     string
	section   string // the heading that it stands under, if it has no phase
	review    string
	phase     *phase
	done      bool
	implied   bool
	cancelled bool
	ordering  ordering
	deps      []string // keys of tasks
	reqs      []string // keys of requirements
	after     []*task  // dependencies that need no looking up
}

func (s *Source) phase(key string) *phase {
	if i := slices.IndexFunc(s.phases, func(p *phase) bool { return looseKey(p.key) == looseKey(key) }); i >= 0 {
		return s.phases[i]
	}
	return nil
}

func (s *Source) tasksOf(p *phase) []*task {
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.phase != p })
}

func allDone(tasks []*task) bool {
	return len(tasks) > 0 && !slices.ContainsFunc(tasks, func(t *task) bool { return !t.done })
}

// cited returns the loose keys of the requirements that some task serves.
func (s *Source) cited() map[string]bool {
	cited := map[string]bool{}
	for _, t := range s.tasks {
		for _, key := range t.reqs {
			cited[looseKey(key)] = true
		}
	}
	return cited
}

// addImpliedTasks adds a claimed task wherever the source calls something finished
// that no task stands for. Without one, the gate could never close on it.
func (s *Source) addImpliedTasks() {
	cited := s.cited()
	for _, p := range s.phases {
		var bare []string
		for _, r := range s.requirements {
			if r.phase == p && r.done && !cited[looseKey(r.key)] {
				bare = append(bare, r.key)
			}
		}
		tasks := s.tasksOf(p)
		if len(bare) == 0 && (len(tasks) > 0 || !p.done) {
			continue
		}
		implied := &task{
			key: p.key + "-done", title: p.title, phase: p, done: true, implied: true, reqs: bare,
			notes: "The source calls this finished, and lists no task for it.",
		}
		if len(tasks) > 0 || !p.done {
			implied.title = "Meet " + planning.List(bare)
		}
		at := len(s.tasks)
		for at > 0 && slices.Index(s.phases, s.tasks[at-1].phase) > slices.Index(s.phases, p) {
			at--
		}
		s.tasks = slices.Insert(s.tasks, at, implied)
	}
}
