package attempt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/guard"
	"kelix/loop/internal/junk"
)

// noteContent fills in what the guards ask about the files' text. What a file had
// before, under this name or another, is not the candidate's doing.
func (g Guard) noteContent(a *Attempt, changes []guard.Change) error {
	oldPaths := map[string]string{}
	for _, change := range changes {
		oldPaths[change.RenamedTo] = change.Path
	}
	for i, change := range changes {
		size, isHuge, hasMarkers, err := g.content(a.candidate.Tree, change.Path)
		if err != nil {
			return err
		}
		old, isMoved := oldPaths[change.Path]
		if change.Added && !isMoved {
			changes[i].AddedBytes = size
		}
		if !isHuge && !hasMarkers {
			continue
		}
		_, wasHuge, hadMarkers, err := g.content(a.candidate.Base, cmp.Or(old, change.Path))
		if err != nil {
			return err
		}
		isAboutThem := guard.IsTest(a.View.Config, change.Path) && strings.Contains(strings.ToLower(a.text()), "conflict")
		changes[i].Huge = isHuge && !wasHuge
		changes[i].Unmerged = hasMarkers && !hadMarkers && !isAboutThem && !junk.IsFixture(change.Path)
	}
	return nil
}

func (g Guard) content(treeish, file string) (size int, isHuge, hasMarkers bool, err error) {
	text, _, err := g.Repo.File(treeish, file)
	if fault.Is(err, fault.Owner) {
		return 0, true, false, nil
	}
	return len(text), false, hasConflictMarkers(file, text), err
}

// hasConflictMarkers also finds a conflict that is half resolved. It passes over "=======",
// which underlines headings, and over the examples in a Markdown file.
func hasConflictMarkers(file, text string) bool {
	const opening, closing = "<<<<<<< ", ">>>>>>> "
	if !strings.Contains(text, opening) && !strings.Contains(text, closing) || strings.Contains(text, "\x00") {
		return false
	}
	isMarkdown, isExample := slices.Contains([]string{".md", ".mdx", ".markdown"}, path.Ext(file)), false
	for line := range strings.Lines(text) {
		if isMarkdown && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) {
			isExample = !isExample
		} else if !isExample && (strings.HasPrefix(line, opening) || strings.HasPrefix(line, closing)) {
			return true
		}
	}
	return false
}
