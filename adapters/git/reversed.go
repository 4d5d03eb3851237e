package git

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/planning"
)

// reversed returns the landings whose exact reverse an index or a commit has, while the
// checkout's files still hold what landed, and the versions that would put them back.
// Whoever takes work out on purpose changes the files too, or has git ignore them.
func (r *Repo) reversed(landed []landedFiles, versionOf func(path string) (e entry, counts bool)) (found []landedFiles, wanted edits, err error) {
	replayed := edits{}
	for _, l := range landed {
		differs := func(c fileChange) bool {
			now, counts := replayed[c.path]
			if !counts {
				now, counts = versionOf(c.path)
			}
			return !counts || now != c.from
		}
		if !slices.ContainsFunc(l.changes, differs) {
			found = append(found, l)
			maps.Copy(replayed, outcomeOf(l.changes))
		}
	}
	if len(found) == 0 {
		return nil, nil, nil
	}
	held, err := r.present(replayed)
	if err != nil {
		return nil, nil, err
	}
	var paths []string
	for path := range held {
		paths = append(paths, r.FromRoot(path))
	}
	ignored, _ := r.ignored(paths) // git cannot tell for a path beyond a link
	for _, path := range ignored {
		delete(held, r.fromTop(path))
	}
	wanted = edits{}
	found = slices.DeleteFunc(found, func(l landedFiles) bool {
		missing := edits{}
		for _, c := range l.changes {
			version, isHeld := held[c.path]
			if !isHeld {
				return true
			}
			if now, _ := versionOf(c.path); now != version { // else a later landing took it back
				missing[c.path] = version
			}
		}
		// A submodule's files do not tell whether its pointer was moved back on purpose.
		if !slices.ContainsFunc(slices.Collect(maps.Values(missing)), func(e entry) bool { return e.mode != filemode.Submodule }) {
			return true
		}
		maps.Copy(wanted, missing)
		return false
	})
	return found, wanted, nil
}

// watched returns the record of the checkout that is on a branch, if it has any moves.
func (r *Repo) watched(name string) (gitDir string, record landings) {
	for _, dir := range r.gitDirs() {
		if record := readLandings(dir); len(record.Moves) > 0 {
			if on, _ := r.branchOf(dir); on == name { // any lasting error meets the next command
				return dir, record
			}
		}
	}
	return "", landings{}
}

// repairIndex takes the reverse of recent landings out of the index.
func (r *Repo) repairIndex(name string) error {
	gitDir, record := r.watched(name)
	tip, err := r.Tip(name)
	if err != nil || gitDir == "" {
		return err
	}
	index := indexStamp(gitDir)
	if record.Tip == tip && record.Index == index {
		record.noteSound(gitDir, tip, index)
		return nil
	}
	checkout, err := r.checkoutOf(name)
	if err != nil || checkout == nil {
		return err
	}
	landed, err := checkout.filesOf(record.Moves, name)
	if err != nil {
		return err
	}
	if wanted, err := checkout.ownIndex().stagedReverse(landed, tip); err != nil {
		return err
	} else if len(wanted) > 0 {
		return checkout.transact(branchMove{name, tip, tip}, nil, func(t *transaction) error { return t.restage(landed, tip) })
	}
	lost, err := checkout.committedReverse(landed, tip)
	if err == nil && len(lost) == 0 {
		record.noteSound(gitDir, tip, index)
	}
	return err
}

func (t *transaction) restage(landed []landedFiles, tip string) error {
	wanted, err := t.draft().stagedReverse(landed, tip)
	if err == nil {
		err = t.draft().stage(wanted)
	}
	if err == nil && !t.commit() {
		err = t.failure("update-ref")
	}
	return err
}

// stagedReverse returns the entries that would take it out.
func (x ownerIndex) stagedReverse(landed []landedFiles, tip string) (edits, error) {
	changes, err := x.staged(tip)
	if err != nil {
		return nil, err
	}
	staged := map[string]fileChange{}
	for _, change := range changes {
		staged[change.path] = change
	}
	_, wanted, err := x.repo.reversed(landed, func(path string) (entry, bool) {
		change, isStaged := staged[path]
		return change.to, isStaged
	})
	maps.DeleteFunc(wanted, func(path string, e entry) bool { return staged[path].from != e })
	return wanted, err
}

// committedReverse returns the landings of code that the tip has undone.
func (r *Repo) committedReverse(landed []landedFiles, tip string) ([]landedFiles, error) {
	lost, _, err := r.reversed(landed, func(path string) (entry, bool) {
		e, err := r.find(tip, r.FromRoot(path))
		if e.name = ""; e.isTree() {
			e = entry{}
		}
		return e, err == nil && !r.inAnyPlan(path)
	})
	return lost, err
}

// LostCommits returns the commits that kelix has lately landed in a checkout, and whose
// work a later commit has taken out while the files still hold it: by that later commit.
func (r *Repo) LostCommits(name, tip string) (map[string][]planning.Commit, error) {
	gitDir, record := r.watched(name)
	if gitDir == "" || record.Tip == tip {
		return nil, nil
	}
	checkout, err := r.checkoutOf(name)
	if err != nil || checkout == nil {
		return nil, err
	}
	landed, err := checkout.filesOf(record.Moves, name)
	if err == nil {
		landed, err = checkout.committedReverse(landed, tip)
	}
	lost := map[string][]planning.Commit{}
	for i := 0; i < len(landed) && err == nil; i++ {
		l := landed[i]
		var by string
		if by, err = r.line(call{args: []string{"rev-list", "-1", tip, "--not", l.From, "--", ":(literal)" + l.changes[0].path}}); err == nil && by != "" {
			err = r.Walk(l.To, []string{l.From}, func(c planning.Commit) { lost[by] = append(lost[by], c) })
		}
	}
	return lost, err
}

func (l Location) inAnyPlan(file string) bool {
	return strings.Contains("/"+file, "/"+planning.Folder+"/")
}
