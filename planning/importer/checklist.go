package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

func checklist() format {
	return format{
		name: "Markdown checklist", lookFor: `lines such as "- [ ] a task"`,
		mainGlobs: []string{"*.md", "*.markdown", ".ralph/*fix_plan.md"},
		accepts: func(t *fileReader, file string) bool {
			return len(checkboxes(markdown.Parse(t.text(file)))) > 0
		},
		read: readChecklist,
	}
}

// isAboutProject knows the files whose checkboxes are seldom work to be done.
func isAboutProject(file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return isOneOf(name, "readme", "contributing", "changelog", "security", "agents", "claude", "prompt", "pull_request_template")
}

// The groups are the opening mark, the ID, and the closing mark on either side
// of the separator.
var leadingID = lazy.Regexp("^(\\*\\*|`|\\[)?([A-Z][A-Za-z]{0,9}-?\\d+(?:[.-]\\d+)*[a-z]?)(\\*\\*|`|\\])?(?:\\s*[:：—–]|\\s-)(\\*\\*)?\\s+")

func readChecklist(t *fileReader, file string, s *Source) {
	doc := markdown.Parse(t.text(file))
	all := checkboxes(doc)
	lines := byLine(all)
	s.findMissedIDs(doc, checklistID())
	tasks, keys := make([]*task, len(all)), map[string]bool{}
	var unclear []string
	for i, b := range all {
		item := &task{title: b.text, done: b.done, section: b.heading, notes: b.notes(doc, lines)}
		if strings.TrimSpace(item.title+item.notes) == "" {
			continue
		}
		if m := leadingID().FindStringSubmatch(b.text); m != nil {
			item.key, item.title = m[2], b.text[len(m[0]):]
			if m[3]+m[4] == "" {
				item.title = m[1] + item.title
			}
		}
		if b.Box == nil && strings.ContainsAny(b.Text[1:2], "-~") && !struckThrough().MatchString(item.title) {
			unclear = append(unclear, excerpt(b.text))
		}
		if b.parent >= 0 && tasks[b.parent] != nil {
			tasks[b.parent].addSubtask(item, true)
		}
		tasks[i], s.tasks = item, append(s.tasks, item)
		keys[item.key] = true
	}
	s.warnings.addAbout(unclear, "taken as open, though [-] and [~] can also mean cancelled")
	for _, item := range s.tasks {
		// In free text, "requires S3" is a dependency only if S3 is an item.
		item.deps = slices.DeleteFunc(statedDeps(itemRange(), item.title+"\n"+item.notes), func(key string) bool { return !keys[key] })
	}
}

// addSubtask makes a task a part of another, which then runs after it.
func (t *task) addSubtask(part *task, required bool) {
	part.notes = paragraphs(part.notes, "Part of: "+cmp.Or(t.title, t.key))
	if required {
		t.after = append(t.after, part)
	}
}
