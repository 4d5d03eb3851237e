package role

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/ledger"
	"kelix/loop/prompt"
	"kelix/loop/research"
	"kelix/planning"
)

// AssumptionsFile keeps what the planner has said of a phase, or with "" of the tasks in none.
// It is apart from CONTEXT.md, where it would pass for the owner's word.
func AssumptionsFile(phase string) string {
	const name = "ASSUMPTIONS.md"
	if phase == "" {
		return name
	}
	return path.Join(path.Dir(planning.ContextFile(planning.Phase{ID: phase})), name)
}

// Notes returns what agents have found out and assumed for a phase: the gist of its own
// notes and of the research's summary, and the paths of the rest. Its size has a bound.
func (v View) Notes(phase string) (notes []prompt.Document) {
	const mostNotes, longest = 6, 700
	assumptions := AssumptionsFile(phase)
	add := func(name, text string) {
		if strings.HasPrefix(text, "---") {
			_, text, _ = strings.Cut(text, "\n---") // the front matter is for the runner
		}
		notes = append(notes, prompt.Document{Path: planning.Path(name), Text: prompt.Excerpt(text, longest)})
	}
	for _, name := range slices.Sorted(maps.Keys(v.Files)) {
		if name == assumptions || phase != "" && path.Dir(name) == path.Dir(assumptions) && strings.HasSuffix(strings.ToUpper(name), "RESEARCH.MD") {
			add(name, v.Files[name].Text)
		}
	}
	var others []prompt.Document
	for _, note := range research.Notes(v.Files) {
		switch {
		case note.HasExpired(time.Now()):
		case note.File == research.Files[0]:
			add(note.File, note.Text)
		default:
			others = append(others, prompt.Document{Path: planning.Path(note.File)})
		}
	}
	notes = append(notes, others...)
	return notes[:min(len(notes), mostNotes)]
}

// PutLog adds all the output of a task's last failure to an agent's copy of the plan, which
// goes to whichever machine the agent runs on. It returns the path, or "" if there is no log.
func (c Caller) PutLog(files branch.Files, record ledger.Task) string {
	const name = "last-failure.log"
	last := len(record.Strikes) - 1
	if last < 0 || record.Strikes[last].Reason != record.Reason {
		return ""
	}
	text := c.Log.ReadTranscript(record.Strikes[last].Transcript)
	if text == "" {
		return ""
	}
	files[name] = branch.File{Text: text}
	return planning.Path(name)
}
