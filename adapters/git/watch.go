package git

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/planning"
)

// stamp tells one version of a file from the next. That of a missing file is zero.
type stamp struct {
	modified, size int64
	mode           fs.FileMode
}

func stampOf(file string) stamp {
	info, err := os.Lstat(file)
	if err != nil || info.IsDir() {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size(), info.Mode()}
}

// watch is what is known of the checkout's files, by their paths from the top.
type watch struct {
	ignored map[string]bool // at the start; a folder ends in a slash
	head    string
	stamps  map[string]stamp
	logRead int64 // how much of HEAD's log is known
}

// WatchCheckout finds out which of the checkout's files change, other than by a landing, a pull
// or a switch of branch. Look goes through the files, of which there are so many, in any goroutine
// and with no git process. What it returns names those that have changed since the last answer.
// The rest is for the goroutine that moves the branch.
func (r *Repo) WatchCheckout() (look func() (changed func() []string), files int) {
	if r.watch == nil {
		out, _ := r.run(call{args: []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}}) // then there is more to go through
		r.watch = &watch{ignored: map[string]bool{}, logRead: stampOf(r.headLog()).size}
		for _, name := range splitNUL(out) {
			r.watch.ignored[name] = true
		}
		r.watch.stamps = r.stampFiles()
	}
	r.followHead()
	return func() func() []string {
		seen := r.stampFiles()
		return func() []string { return r.changedSince(seen) }
	}, len(r.watch.stamps)
}

func (r *Repo) stampFiles() map[string]stamp {
	stamps := map[string]stamp{}
	WalkFiles(r.Top, "", func(dir string) bool { return r.watch.ignored[dir+"/"] }, func(name string) {
		if !r.watch.ignored[name] {
			stamps[name] = stampOf(r.Top + "/" + name)
		}
	})
	return stamps
}

// followHead accepts the files that have changed with the checkout's commit, unless git commit took them in there.
func (r *Repo) followHead() {
	head, _ := r.Ref("HEAD") // without one, no commit explains a change
	if r.watch.head != "" && head != r.watch.head {
		changes, _ := r.changedFiles(r.watch.head, head) // likewise
		committed := r.newlyCommitted()
		for _, change := range changes {
			if !committed[change.path] {
				r.watch.stamps[change.path] = stampOf(filepath.Join(r.Top, change.path))
			}
		}
	}
	r.watch.head = head
}

func (r *Repo) headLog() string { return filepath.Join(r.GitDir, "logs", "HEAD") }

// newlyCommitted returns the files of the commits that HEAD's log has gained. Without a log there are none.
func (r *Repo) newlyCommitted() map[string]bool {
	file, err := os.Open(r.headLog())
	if err != nil {
		return nil
	}
	defer file.Close()
	size, committed := stampOf(r.headLog()).size, map[string]bool{}
	added, _ := io.ReadAll(io.NewSectionReader(file, r.watch.logRead, max(0, size-r.watch.logRead))) // what it misses goes unreported
	r.watch.logRead = size
	for line := range strings.Lines(string(added)) {
		entry, action, _ := strings.Cut(line, "\t")
		if hashes := strings.Fields(entry); len(hashes) > 1 && strings.HasPrefix(action, "commit") {
			changes, _ := r.changedFiles(hashes[0], hashes[1]) // likewise
			for _, change := range changes {
				committed[change.path] = true
			}
		}
	}
	return committed
}

func (r *Repo) changedSince(seen map[string]stamp) []string {
	r.followHead()
	known, changed := r.watch.stamps, map[string]bool{}
	for _, names := range []map[string]stamp{seen, known} {
		for name := range names {
			if seen[name] == known[name] || slices.Contains(strings.Split(name, "/"), planning.Folder) {
				continue
			}
			if now := stampOf(filepath.Join(r.Top, name)); now != known[name] { // the look may have met a landing
				known[name], changed[r.FromRoot(name)] = now, true
			}
		}
	}
	ignored, _ := r.ignored(slices.Collect(maps.Keys(changed))) // then they are named too
	for _, name := range ignored {
		delete(changed, name)
	}
	return slices.Sorted(maps.Keys(changed))
}

// WalkFiles visits the files below a folder of a working tree, other than those of
// plans and of other repositories.
func WalkFiles(top, dir string, skipFolder func(dir string) bool, visit func(name string)) {
	entries, _ := os.ReadDir(filepath.Join(top, dir)) // it may be gone
	if dir != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		return
	}
	for _, e := range entries {
		switch name := strings.TrimPrefix(dir+"/"+e.Name(), "/"); {
		case e.Name() == ".git" || e.Name() == planning.Folder:
		case !e.IsDir():
			visit(name)
		case !skipFolder(name):
			WalkFiles(top, name, skipFolder, visit)
		}
	}
}
