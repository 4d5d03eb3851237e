package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// PlanFiles reads the plan that a tree holds.
func (r *Repo) PlanFiles(treeish string) (branch.Files, error) {
	folder, err := r.find(treeish, planning.Folder)
	if files, ok := r.plans[folder.hash]; ok || err != nil {
		return files, err
	}
	files := branch.Files{}
	if err := r.readPlan(folder.subtree(), "", files); err != nil {
		return nil, err
	}
	if err := r.smudge(folder.hash, files); err != nil {
		return nil, err
	}
	files.Decode()
	const most = 4 // a review branch reads three at a time
	if len(r.plans) >= most {
		clear(r.plans)
	}
	r.plans[folder.hash] = files
	return files, nil
}

func (r *Repo) readPlan(tree, dir string, files branch.Files) error {
	entries, err := r.entries(tree)
	for _, e := range entries {
		name := path.Join(dir, e.name)
		switch essential := branch.IsEssential(name); {
		case err != nil || !branch.IsPlanFile(name):
		case e.isFile():
			var text string
			if text, err = r.blob(e.hash, branch.SizeLimit(name)); err == nil {
				files[name] = branch.File{Text: text, Executable: e.mode == filemode.Executable}
			} else if errors.Is(err, errTooLarge) {
				if err = nil; essential {
					err = branch.TooLarge(planning.Path(name))
				}
			}
		case essential:
			err = fault.New(fault.Owner, planning.Path(name)+": what is committed there is not a regular file", "commit a plain file in its place")
		case e.isTree():
			err = r.readPlan(e.hash, name, files)
		}
	}
	return err
}

// WithPlan returns a tree with the files as its plan. It leaves out those that
// the owner has git ignore, except the two that the runner writes.
func (r *Repo) WithPlan(treeish string, files branch.Files) (string, error) {
	old, err := r.PlanFiles(treeish)
	if err != nil {
		return "", err
	}
	var added []string
	updates := edits{}
	for name := range old {
		if _, stays := files[name]; !stays {
			updates[r.fromTop(planning.Path(name))] = entry{}
		}
	}
	for name := range files {
		if _, had := old[name]; !had && name != planning.BacklogFile && name != planning.StateFile {
			added = append(added, planning.Path(name))
		}
	}
	skipped, err := r.ignored(slices.DeleteFunc(slices.Clone(added), isAcceptance))
	for _, file := range added {
		if e, err := r.find(treeish, file); err == nil && e.mode == filemode.Symlink {
			skipped = append(skipped, file) // what was read through a link does not replace it
		}
	}
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if was, had := old[name]; had && was == files[name] || slices.Contains(skipped, planning.Path(name)) {
			continue
		}
		hash, err := r.line(call{args: []string{"hash-object", "-w", "--stdin", "--path", r.fromTop(planning.Path(name))}, stdin: files[name].Encoding.Encode(files[name].Text)})
		if err != nil {
			return "", err
		}
		mode := filemode.Regular
		if files[name].Executable {
			mode = filemode.Executable
		}
		updates[r.fromTop(planning.Path(name))] = entry{hash: hash, mode: mode}
	}
	return r.editTree(treeish, updates)
}

func (r *Repo) zeroHash() string {
	if r.objectFormat == "sha256" {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

// StagePlan returns the tip's tree with the checkout's plan, which Move then stages.
// Whatever else the owner has staged stays so, and stays out.
func (r *Repo) StagePlan(tip string) (string, error) {
	folder := ":(literal)" + r.fromTop(planning.Folder) + "/"
	var changes []fileChange
	err := r.inScratchIndex(func(x ownerIndex) error {
		if _, _, err := copyIndex(r.indexFile(), x.file); err != nil {
			return err
		}
		out, err := x.run(nil, "ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", folder)
		if paths := slices.DeleteFunc(append(splitNUL(out), r.uncommittedAcceptance(tip)...), r.outsidePlan); len(paths) > 0 {
			_, err = x.run(paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
		}
		if err == nil {
			changes, err = x.staged(tip, folder)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return r.editTree(tip, newVersions(slices.DeleteFunc(changes, func(c fileChange) bool { return r.outsidePlan(c.path) })))
}

// isAcceptance finds the files that are part of a plan whatever is ignored. A rule such
// as *.txt would otherwise let other clones close the phase without its tests.
func isAcceptance(file string) bool {
	return planning.IsAcceptanceFile(strings.TrimPrefix(file, planning.Folder+"/"))
}

// uncommittedAcceptance lists those of the checkout, from the top, that a committed plan lacks.
func (r *Repo) uncommittedAcceptance(tip string) (files []string) {
	isTracked := func(file string) bool {
		tracked, _ := r.Tracks(tip, file) // the commit meets any lasting error too
		return tracked
	}
	_ = fs.WalkDir(os.DirFS(r.Root), planning.Path("phases"), func(file string, entry fs.DirEntry, err error) error { // there may be no such folder
		if err == nil && entry.Type().IsRegular() && isAcceptance(file) && !isTracked(file) && isTracked(planning.Path(planning.BacklogFile)) {
			files = append(files, r.fromTop(file))
		}
		return nil
	})
	return files
}

func (r *Repo) outsidePlan(file string) bool {
	return !branch.IsPlanFile(strings.TrimPrefix(file, r.fromTop(planning.Folder)+"/")) || strings.HasSuffix(file, "/")
}

// StageFrom stages files of the plan's folder as a commit has them, and leaves
// the checkout's own alone.
func (r *Repo) StageFrom(commit string, names []string) error {
	files := edits{}
	for _, name := range names {
		e, err := r.find(commit, planning.Path(name))
		if err != nil {
			return err
		}
		files[r.fromTop(planning.Path(name))] = e
	}
	return retryWhileLocked(func() error { return r.ownIndex().stage(files) })
}
