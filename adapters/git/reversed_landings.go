package git

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/planning"
)

// versionFunc returns a file's version in an index or a commit, and whether that can count as reversed.
type versionFunc func(path string) (e entry, counts bool)

// reversed returns the landings whose reverse an index or a commit has, while the
// checkout's files still hold what landed, and the versions that would put them back.
// Whoever takes work out on purpose changes the files too, or has git ignore them.
func (r *Repo) reversed(landed []landedFiles, versionOf versionFunc) (found []landedFiles, wanted edits, err error) {
	found, replayed := findReversed(landed, versionOf)
	current := edits{}
	var paths []string
	for path := range replayed {
		current[path], _ = versionOf(path)
		paths = append(paths, r.FromRoot(path))
	}
	held, heldErr := r.matchingFiles(replayed)
	deliberate, err := r.matchingFiles(current)
	if err := cmp.Or(heldErr, err); err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(deliberate, func(path string, _ entry) bool { return held.has(path) })
	ignored, _ := r.ignored(paths) // git cannot tell for a path beyond a link
	for _, path := range ignored {
		deliberate[r.fromTop(path)] = entry{}
	}
	wanted = edits{}
	found = slices.DeleteFunc(found, func(l landedFiles) bool {
		missing, isAccident := edits{}, false
		for _, c := range l.changes {
			if deliberate.has(c.path) {
				return true
			}
			if version := replayed[c.path]; version != current[c.path] { // else a later landing took it back
				missing[c.path] = version
				// A file that the owner has edited since says nothing, nor do a submodule's files.
				isAccident = isAccident || held.has(c.path) && version.mode != filemode.Submodule
			}
		}
		if isAccident {
			maps.Copy(wanted, missing)
		}
		return !isAccident
	})
	return found, wanted, nil
}

// findReversed applies each landing that looks reversed, the oldest first, since an old index
// reverses all that came after it. It returns those, and the versions that they lead to.
func findReversed(landed []landedFiles, versionOf versionFunc) (found []landedFiles, replayed edits) {
	landedVersions := map[fileChange]bool{}
	for _, l := range landed {
		for _, c := range l.changes {
			landedVersions[fileChange{path: c.path, to: c.to}] = true
		}
	}
	replayed = edits{}
	for _, l := range landed {
		changes := reversedChanges(l.changes, landedVersions, func(path string) (entry, bool) {
			if replayed.has(path) {
				return replayed[path], true
			}
			return versionOf(path)
		})
		if len(changes) > 0 {
			found = append(found, landedFiles{l.landing, changes, len(changes) < len(l.changes)})
			maps.Copy(replayed, newVersions(changes))
			continue
		}
		for _, c := range l.changes {
			if replayed.has(c.path) && replayed[c.path] == c.from { // this intact landing is what took the file back
				delete(replayed, c.path)
				found = slices.DeleteFunc(found, func(earlier landedFiles) bool { return earlier.touches(c) })
			}
		}
	}
	return found, replayed
}

// reversedChanges returns those of a landing's changes that are reversed, if an old index
// explains it. The owner may have staged a version of their own of any file, and git commit -a
// brings back every change but the new files.
func reversedChanges(changes []fileChange, landedVersions map[fileChange]bool, versionOf versionFunc) (reversed []fileChange) {
	var keepsEdit, reversesEdit bool
	for _, c := range changes {
		now, counts := versionOf(c.path)
		switch isNew := c.from.hash == ""; {
		case !counts:
			return nil
		case now == c.from:
			reversed, reversesEdit = append(reversed, c), reversesEdit || !isNew
		case !landedVersions[fileChange{path: c.path, to: now}]: // the owner's own
		case isNew:
			return nil
		default:
			keepsEdit = true
		}
	}
	if keepsEdit && reversesEdit {
		return nil
	}
	return reversed
}

func (files edits) has(path string) bool {
	_, found := files[path]
	return found
}

// landingsOf returns the record of the checkout that is on a branch, if it has any moves.
func (r *Repo) landingsOf(name string) (gitDir string, record landings) {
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
	gitDir, record := r.landingsOf(name)
	tip, err := r.Tip(name)
	if err != nil || gitDir == "" {
		return err
	}
	index := indexStamp(gitDir)
	if record.Tip == tip && record.Index == index {
		record.markIntact(gitDir, tip, index)
		return nil
	}
	checkout, err := r.checkoutOf(name)
	if err != nil || checkout == nil {
		return err
	}
	landed, err := checkout.landedFilesOf(record.Moves, name)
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
		record.markIntact(gitDir, tip, index)
	} else if record.Tip == tip { // the files were away at the last look, as in a stash
		record.Tip = ""
		record.write(gitDir)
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

// committedReverse returns the landed commits whose code the tip has undone, by the commit that did so.
func (r *Repo) committedReverse(landed []landedFiles, tip string) (map[string][]planning.Commit, error) {
	found, _, err := r.reversed(landed, func(path string) (entry, bool) {
		e, err := r.find(tip, r.FromRoot(path))
		if e.name = ""; e.isTree() {
			e = entry{}
		}
		return e, err == nil && !inAnyPlan(path)
	})
	lost := map[string][]planning.Commit{}
	for _, l := range found {
		by, err := r.reversingCommit(l, landed, tip)
		if err == nil && by != "" {
			err = r.Walk(l.To, []string{l.From}, func(c planning.Commit) {
				if len(c.Parents) != 1 {
					return
				}
				// A move that follows a remote brings several commits.
				if own, err := r.changedFiles(c.Parents[0], c.Hash); err != nil || slices.ContainsFunc(own, l.touches) {
					lost[by] = append(lost[by], c)
				}
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return lost, err
}

// reversingCommit returns the commit that reversed a landing by accident, or "".
func (r *Repo) reversingCommit(l landedFiles, landed []landedFiles, tip string) (string, error) {
	by, err := r.line(call{args: []string{"rev-list", "-1", tip, "--not", l.From, "--", ":(literal)" + l.changes[0].path}})
	before := by + "^"
	if err == nil && by == "" { // git commit --amend keeps the receipt, in a commit that takes the landing's place
		before = l.To
		err = r.Walk(tip, []string{l.From}, func(c planning.Commit) { by = cmp.Or(by, c.Hash) })
	}
	if err != nil || slices.ContainsFunc(landed, func(other landedFiles) bool { return other.To == by }) {
		return "", err // what kelix has landed is no accident
	}
	if by == "" || !l.isPartial {
		return by, nil
	}
	// A commit that does nothing but take out a part of a landing was made for that.
	out, err := r.run(call{args: []string{"diff-tree", "-r", "-z", "--no-renames", before, by}})
	if !slices.ContainsFunc(parseRaw(splitNUL(out)), func(c fileChange) bool { return !l.touches(c) && !inAnyPlan(c.path) }) {
		return "", err
	}
	return by, err
}

// LostCommits returns the commits that kelix has lately landed in a checkout, and whose
// work a later commit has taken out while the files still hold it: by that later commit.
func (r *Repo) LostCommits(name, tip string) (map[string][]planning.Commit, error) {
	gitDir, record := r.landingsOf(name)
	if gitDir == "" || record.Tip == tip {
		return nil, nil
	}
	checkout, err := r.checkoutOf(name)
	if err != nil || checkout == nil {
		return nil, err
	}
	landed, err := checkout.landedFilesOf(record.Moves, name)
	if err != nil {
		return nil, err
	}
	return checkout.committedReverse(landed, tip)
}

func inAnyPlan(file string) bool {
	return strings.Contains("/"+file, "/"+planning.Folder+"/")
}
