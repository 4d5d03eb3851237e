package importer

import (
	"cmp"
	"path"
	"strings"
)

func gsdLite() format {
	return format{
		name: "GSD-Lite", lookFor: ".gsd/", mainFile: "state.json",
		mainGlobs:  []string{".gsd/state.json", "state.json"},
		otherGlobs: []string{".gsd/*"},
		accepts: func(t *fileReader, file string) bool {
			return path.Base(file) == "state.json" && (folderName(file) == ".gsd" || strings.Contains(t.text(file), `"lifecycle"`))
		},
		read: readGSDLite,
	}
}

func readGSDLite(t *fileReader, file string, s *Source) {
	state := t.json(file)
	s.name = cmp.Or(state.get("project").scalar, "gsd")
	for _, entry := range state.get("phases").members {
		p := &phase{key: entry.key(), title: entry.get("name").scalar, done: isFinished(entry.get("lifecycle").scalar)}
		p.context = t.text(sibling(file, "phases/phase-"+slug(p.key)+".md"))
		s.phases = append(s.phases, p)
		for _, todo := range entry.get("todo").members {
			s.tasks = append(s.tasks, s.gsdLiteTask(todo, p))
		}
	}
	s.findMissedStories(state.get("phases"))
	if decisions := state.get("decisions"); !decisions.isEmpty() {
		for _, p := range s.phases {
			p.context = paragraphs(p.context, decisions.String())
		}
	}
}

func (s *Source) gsdLiteTask(todo jsonValue, p *phase) *task {
	lifecycle := todo.get("lifecycle").scalar
	item := &task{key: todo.key(), title: todo.get("name", "title").scalar, phase: p, done: lifecycle == "accepted"}
	item.notes = todo.textExcept("id", "name", "lifecycle", "level", "requires", "retryCount", "reviewRequired", "verificationRequired", "evidenceRefs")
	if !item.done && lifecycle != "pending" && lifecycle != "" {
		s.warnings.add("%s is %s in the source, and ready here", item.key, excerpt(lifecycle))
	}
	if level := todo.get("level").scalar; isOneOf(level, "L0", "L1", "L2", "L3") {
		item.review = strings.ToUpper(level)
	} else if level != "" {
		s.warnings.add("%s: dropped the unknown level %s", item.key, excerpt(level))
	}
	for _, required := range todo.get("requires").list() {
		if required.get("kind").scalar != "phase" {
			item.deps = append(item.deps, required.key())
		} else if earlier := s.phase(required.key()); earlier != nil && earlier != p {
			item.after = append(item.after, s.tasksOf(earlier)...)
		} else {
			s.warnings.add("%s: dropped its dependency on phase %s, which is not an earlier one", item.key, required.key())
		}
	}
	return item
}
