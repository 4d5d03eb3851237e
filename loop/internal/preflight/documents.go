package preflight

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"kelix/loop/guard"
	"kelix/planning"
)

// Documents finds what a text names and only the owner's checkout has. It returns the
// texts that the agent can be given, and the paths of the rest.
func (p Preflight) Documents(tip string, copied []string, about string) (texts map[string]string, lacking []string, err error) {
	texts = map[string]string{}
	for _, name := range pathsIn(about) {
		if tracked, err := p.Repo.Tracks(tip, name); err != nil {
			return nil, nil, err
		} else if tracked || guard.MatchesFromRoot(copied, name) {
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
