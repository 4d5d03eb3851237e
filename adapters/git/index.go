package git

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"kelix/loop/guard"
	"kelix/planning"
)

// privateIndex overrides what the owner's config says of their own index.
var privateIndex = []string{
	"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.untrackedCache=false",
	"core.ignoreStat=false", "submodule.recurse=false", "checkout.workers=0", "index.version=2",
}

// AttributesFile decides how the files around it are checked out.
const AttributesFile = ".gitattributes"

// Index tracks a private folder's files for the runner. It belongs to the
// owner's repository, not to the folder's own .git, so nothing that an agent
// does with git can change what the runner sees.
type Index struct {
	repo *Repo
	dir  string
	file string

	isDistrusting bool
	// filters are settings that take the place of the owner's, each ended by a NUL. A list would keep callers from comparing indexes.
	filters string
}

// Index returns the index that is kept in a file for a folder.
func (r *Repo) Index(dir, file string) Index { return Index{repo: r, dir: dir, file: file} }

func (x Index) run(stdin []string, args ...string) (string, error) {
	return x.repo.run(x.call(stdin, args))
}

// store is run for a command that stores objects.
func (x Index) store(stdin []string, args ...string) (string, error) {
	c := x.call(stdin, args)
	// Git would make a pack of a large file, and only loose objects are listed as unlanded.
	c.config = slices.Concat(c.config, []string{"core.bigFileThreshold=1024g"})
	return x.repo.runStoring(c)
}

func (x Index) call(stdin, args []string) call {
	return call{
		args: args, dir: x.dir, stdin: strings.Join(stdin, "\x00"), config: slices.Concat(privateIndex, splitNUL(x.filters)), writes: true,
		env: []string{"GIT_DIR=" + x.repo.GitDir, "GIT_WORK_TREE=" + x.dir, "GIT_INDEX_FILE=" + x.file, checkoutVariable + "=" + x.repo.Top},
	}
}

func (x Index) list(args ...string) ([]string, error) {
	out, err := x.run(nil, append([]string{"ls-files", "-z"}, args...)...)
	return splitNUL(out), err
}

// Checkout makes the folder's tracked files those of a tree.
func (x Index) Checkout(tree string) error {
	before := x.attributes()
	_, err := x.run(nil, "read-tree", "--reset", "-u", tree)
	if err != nil || before == nil || slices.Equal(before, x.attributes()) {
		return err
	}
	// Git does not write a file again because its line ends or its filter have changed.
	if err := os.Remove(x.file); err != nil {
		return err
	}
	return x.Checkout(tree)
}

// attributes identifies the index's .gitattributes files; it is nil if there is no index.
func (x Index) attributes() []string {
	if !exists(x.file) {
		return nil
	}
	found := []string{}
	files, ok := x.read()
	if !ok {
		listed, _ := x.Fingerprint([]string{AttributesFile}) // the checkout meets any lasting error too
		return append(found, listed)
	}
	for _, file := range files {
		if bytes.HasSuffix(file.path, []byte(AttributesFile)) {
			found = append(found, string(file.path)+string(file.hash))
		}
	}
	return found
}

// Advance takes an unchanged folder from one tree to another, without looking
// at the files that both have. The changes must be to no AttributesFile.
func (x Index) Advance(from, to string, changes []guard.Change) error {
	const few = 100 // git tries each path on each entry
	var paths []string
	for _, change := range changes {
		if !change.Deleted {
			paths = append(paths, ":(top,literal)"+change.Path)
		}
	}
	// Naming the files takes half the time in a large repository.
	if n := len(paths); n > 0 && n <= few && n == len(changes) && x.repo.objectFormat == "sha1" {
		_, err := x.run(paths, "restore", "--staged", "--worktree", "--source", to, "--pathspec-from-file=-", "--pathspec-file-nul")
		if root, ok := x.rootFolder(); err == nil && ok && root.hash() == to {
			return nil
		}
		return cmp.Or(err, errors.New("the index does not hold "+to))
	}
	_, err := x.run(nil, "read-tree", "-m", "-u", from, to)
	return err
}

// Untouched reports whether the folder holds the tracked files unchanged, and
// beyond them only ignored ones and the paths to keep.
func (x Index) Untouched(keep []string) bool {
	paths, err := x.list("--modified", "--others", "--directory", "--exclude-standard")
	return err == nil && len(without(paths, keep)) == 0
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `)

// Clean removes all that is neither tracked, ignored nor among the paths to keep.
func (x Index) Clean(keep []string) error {
	args := []string{"clean", "-ffdq"}
	for _, path := range keep {
		args = append(args, "--exclude=/"+globEscaper.Replace(path))
	}
	_, err := x.run(nil, args...)
	return err
}

// Paths lists the tracked files, in order.
func (x Index) Paths() ([]string, error) {
	files, ok := x.read()
	if !ok {
		return x.list()
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = string(file.path)
	}
	return paths, nil
}

// AddModified takes in the changes to tracked files.
func (x Index) AddModified() error {
	paths, err := x.list("--modified")
	if err != nil {
		return err
	}
	return x.update(paths, "--remove")
}

// Untracked lists what is not tracked, a whole folder as one entry.
func (x Index) Untracked() ([]string, error) { return x.list("--others", "--directory") }

// Unignored lists what is neither tracked nor ignored, both by folder and by file.
func (x Index) Unignored() (folders, files []string, err error) {
	if folders, err = x.list("--others", "--exclude-standard", "--directory"); err != nil {
		return nil, nil, err
	}
	files, err = x.list("--others", "--exclude-standard")
	return folders, files, err
}

// Fingerprint identifies the content of the tracked files with these names,
// in any folder.
func (x Index) Fingerprint(names []string) (string, error) {
	args := []string{"--stage", "--"}
	for _, name := range names {
		args = append(args, ":(glob)**/"+strings.TrimPrefix(path.Clean("/"+name), "/"))
	}
	entries, err := x.list(args...)
	return strings.Join(entries, "\n"), err
}

// AddAll takes in every change, except to the plan's folder and the paths.
func (x Index) AddAll(except []string) error {
	nested, err := x.nested()
	if err != nil {
		return err
	}
	args := []string{"add", "--all", "--", "."}
	for _, path := range slices.Concat([]string{x.repo.fromTop(planning.Folder)}, except, nested) {
		// Git refuses a pathspec that spells out an ignored path, even to
		// exclude it. Starting with an escape makes it a pattern instead.
		pattern := `:(exclude,glob)\` + strings.TrimPrefix(globEscaper.Replace(strings.TrimSuffix(path, "/")), `\`)
		args = append(args, pattern, pattern+"/**")
	}
	if _, err := x.store(nil, args...); err != nil {
		return err
	}
	return x.update(nested, "--add", "--remove", "--replace")
}

// FollowIgnored tracks exactly those ignored files that another index of the
// folder does, as after git add --force or git rm --cached there.
func (x Index) FollowIgnored(otherFile string) error {
	ignored := []string{"--cached", "--ignored", "--exclude-standard"}
	theirs, err := x.repo.Index(x.dir, otherFile).list(ignored...)
	if err != nil {
		return nil //nolint:nilerr // an index that an agent has damaged says nothing
	}
	ours, err := x.list(ignored...)
	if err != nil {
		return err
	}
	if err := x.update(without(ours, theirs), "--force-remove"); err != nil {
		return err
	}
	return x.update(without(theirs, ours), "--add", "--remove", "--replace")
}

func without(paths, others []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path) // git lists paths in order
		return found
	})
}

// FollowStaged takes in the paths at which another index of the folder differs
// from a tree.
func (x Index) FollowStaged(otherFile, tree string) error {
	out, err := x.repo.Index(x.dir, otherFile).run(nil, "diff-index", "--cached", "-z", "--name-only", "--no-renames", tree, "--")
	if err != nil {
		return err
	}
	return x.update(splitNUL(out), "--add", "--remove", "--replace")
}

func (x Index) update(paths []string, flags ...string) error {
	paths = slices.DeleteFunc(paths, x.repo.InPlan)
	if len(paths) == 0 {
		return nil
	}
	_, err := x.store(paths, slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}
