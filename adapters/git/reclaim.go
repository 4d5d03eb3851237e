package git

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kelix/adapters/internal/tempfile"
	"kelix/adapters/proc"
	"kelix/loop/project"
)

// Reclaim deletes the objects of work that never landed and that nothing needs,
// and returns about how many bytes they took.
func (r *Repo) Reclaim(order project.Reclaim) (freed int64, err error) {
	const gitsGraceDays = 14 // after which its own gc takes them
	r.removeStaleIncoming(order.StoredBefore)
	list, err := r.readUnlanded(order.Expired.AddDate(0, 0, -gitsGraceDays))
	unlanded := list.Added
	if err != nil || unlanded.bytes() <= order.Allowed {
		return 0, err
	}
	roots := strings.Join(slices.DeleteFunc(slices.Clone(order.Needed), func(hash string) bool { return !fullHash().MatchString(hash) }), "\n")
	kept, err := r.run(call{args: slices.Concat(listObjects, []string{"--glob=refs/kelix", "--not", "--branches"}), stdin: roots})
	if err != nil {
		return 0, err
	}
	for hash := range strings.FieldsSeq(kept) {
		delete(unlanded, hash)
	}
	old := maps.Clone(unlanded)
	maps.DeleteFunc(old, func(_ string, stamp objectStamp) bool { return !stamp.Touched.Before(order.StoredBefore) })
	if old.bytes() == 0 || old.bytes() < order.Least {
		return 0, nil
	}
	if settings, err := r.config(); err != nil || isTrue(settings["extensions.preciousobjects"]) {
		return 0, err
	}
	kinds, err := r.unreachable(unlanded, roots)
	if err != nil {
		return 0, err
	}
	// The rest are gone, or the owner has made them their own.
	r.noteUnlanded(unlandedLine{Forgotten: slices.DeleteFunc(slices.Collect(maps.Keys(unlanded)), func(hash string) bool { return kinds[hash] != "" })})
	packsInUse := slices.ContainsFunc(append(list.PackUses, r.packUses()...), func(t time.Time) bool { return !list.Busy.include(t) })
	return r.deleteObjects(kinds, old, packsInUse)
}

// listObjects lists all that the hashes on its input and further arguments reach.
var listObjects = []string{"rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin"}

// unreachable returns the types of those candidates that nothing else in the
// repository leads to. Every other commit, tree and tag counts, dangling or not.
func (r *Repo) unreachable(candidates objectStamps, needed string) (kinds map[string]string, err error) {
	perWorktree, err := r.worktreeRefs()
	if err != nil {
		return nil, err
	}
	file, err := tempfile.Unlinked("")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	roots := bufio.NewWriter(file)
	for hash := range strings.FieldsSeq(needed + "\n" + perWorktree) {
		fmt.Fprintln(roots, hash)
	}
	kinds = map[string]string{}
	err = r.eachLine(nil, func(line string) {
		if kind, hash, _ := strings.Cut(line, " "); candidates.has(hash) {
			kinds[hash] = kind
		} else if kind != "blob" {
			fmt.Fprintln(roots, hash)
		}
	}, "cat-file", "--batch-all-objects", "--unordered", "--buffer", "--batch-check=%(objecttype) %(objectname)")
	if err := cmp.Or(err, roots.Flush(), rewind(file)); err != nil {
		return nil, err
	}
	return kinds, r.eachLine(file, func(hash string) { delete(kinds, hash) }, slices.Concat(listObjects, []string{"--all", "--reflog", "--indexed-objects"})...)
}

// worktreeRefs returns the hashes that worktrees hold and rev-list --all leaves out.
func (r *Repo) worktreeRefs() (string, error) {
	var hashes []string
	for _, dir := range r.gitDirs() {
		if !exists(filepath.Join(dir, head)) {
			continue // git does not count it as a worktree either
		}
		text, err := r.run(call{args: []string{"--git-dir=" + dir, "for-each-ref", "--format=%(objectname)", "refs/bisect", "refs/worktree", "refs/rewritten"}})
		if err != nil {
			return "", err
		}
		names, _ := fs.Glob(os.DirFS(dir), "*_HEAD") // the pattern is valid
		for _, name := range names {
			text += "\n" + textOf(filepath.Join(dir, name))
		}
		hashes = append(hashes, slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !fullHash().MatchString(word) })...)
	}
	return strings.Join(hashes, "\n"), nil
}

// deleteObjects deletes each of the unreachable objects that is old and unused,
// before those that it names. So whatever remains is whole, whenever this ends.
func (r *Repo) deleteObjects(kinds map[string]string, old objectStamps, packsInUse bool) (freed int64, err error) {
	order, names, err := r.sortParentsFirst(kinds)
	if err != nil || len(order) == 0 {
		return 0, err
	}
	if err := r.renewCommitGraph(); err != nil {
		return 0, err
	}
	stays, loosened, err := r.unpack(kinds, packsInUse)
	if err != nil {
		return 0, err
	}
	var deleted []string
	for _, hash := range order {
		info, err := os.Lstat(r.looseFile(hash))
		isUnused := err == nil && old.has(hash) && (info.ModTime().Equal(old[hash].Touched) || loosened.include(info.ModTime()))
		if !stays[hash] && isUnused && os.Remove(r.looseFile(hash)) == nil {
			deleted, freed = append(deleted, hash), freed+info.Size()
			continue
		}
		for _, named := range names[hash] {
			stays[named] = true
		}
	}
	r.noteUnlanded(unlandedLine{Forgotten: deleted})
	return freed, nil
}

// sortParentsFirst puts each object before those among them that it names.
func (r *Repo) sortParentsFirst(kinds map[string]string) (order []string, names map[string][]string, err error) {
	names = map[string][]string{}
	var visit func(hash string)
	visit = func(hash string) {
		if _, isSeen := names[hash]; isSeen || kinds[hash] == "" || err != nil {
			return
		}
		names[hash], err = r.referencedBy(hash, kinds[hash])
		for _, named := range names[hash] {
			visit(named)
		}
		order = append(order, hash)
	}
	for hash := range kinds {
		visit(hash)
	}
	slices.Reverse(order)
	return order, names, err
}

func (r *Repo) referencedBy(hash, kind string) (named []string, err error) {
	switch kind {
	case "commit":
		c, err := r.commit(hash)
		return append([]string{c.tree}, c.Parents...), err
	case "tree":
		entries, err := r.entries(hash)
		for _, e := range entries {
			named = append(named, e.hash)
		}
		return named, err
	}
	return nil, nil
}

// renewCommitGraph takes dropped commits out of the graph that a gc has written,
// where git fsck would miss them.
func (r *Repo) renewCommitGraph() error {
	args := []string{"commit-graph", "write", "--reachable", "--no-progress"}
	if exists(filepath.Join(r.Objects(), "info", "commit-graphs", "commit-graph-chain")) {
		args = append(args, "--split=replace")
	} else if !exists(filepath.Join(r.Objects(), "info", "commit-graph")) {
		return nil
	}
	return r.write(call{args: args})
}

// eachLine visits an output that may be larger than memory.
func (r *Repo) eachLine(input *os.File, visit func(line string), args ...string) error {
	out, err := tempfile.Unlinked("")
	if err != nil {
		return err
	}
	defer out.Close()
	if err := cmp.Or(r.stream(proc.Tool{From: input, To: out, Env: noReplaceEnv}, args...), rewind(out)); err != nil {
		return err
	}
	lines := bufio.NewScanner(out)
	for lines.Scan() {
		visit(lines.Text())
	}
	return lines.Err()
}

func rewind(file *os.File) error {
	_, err := file.Seek(0, io.SeekStart)
	return err
}
