package preflight

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"kelix/loop/guard"
	"kelix/loop/project"
	"kelix/planning"
)

// Documents finds what a task names and only the owner's checkout has. It returns the
// texts that the agent can be given, and the paths of the rest.
func (p Preflight) Documents(v *project.View, task *planning.TaskStatus) (texts map[string]string, lacking []string, err error) {
	texts = map[string]string{}
	about := task.Title + "\n" + task.Notes
	for _, requirement := range task.Requirements {
		about += "\n" + requirement.Text
	}
	for _, name := range pathsIn(about) {
		if tracked, err := p.Repo.Tracks(v.Tip, name); err != nil {
			return nil, nil, err
		} else if tracked || guard.MatchesFromRoot(v.Config.Git.Copy, name) {
			continue
		}
		text, isRead, _ := p.Checkout.File(name) // a folder, a link or a large file is named instead
		isUntracked, _ := p.Repo.Untracked(name) // git has no answer for a path in a submodule
		switch isDocument := slices.Contains([]string{".md", ".txt", ".rst", ".adoc"}, path.Ext(name)); {
		case isRead && (isDocument || isUntracked && !strings.HasPrefix(path.Base(name), ".")) && !strings.Contains(text, "\x00"):
			texts[name] = text
		case isUntracked:
			lacking = append(lacking, name)
		}
	}
	return texts, lacking, nil
}

// pathsIn returns the words that could be paths in the project, outside the plan's folder.
func pathsIn(text string) (paths []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\"()[]<>,;:#*?!，。、", r) }) {
		word = strings.TrimRight(strings.TrimPrefix(word, "@"), ".")
		name := path.Clean(word)
		top, _, _ := strings.Cut(name, "/")
		if strings.ContainsAny(word, "./") && filepath.IsLocal(name) && !slices.Contains([]string{".", ".git", planning.Folder}, top) && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}
