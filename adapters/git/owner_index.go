package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ownerIndex is the checkout's index, or a draft of it.
type ownerIndex struct {
	repo   *Repo
	file   string
	config []string
}

func (r *Repo) ownIndex() ownerIndex { return ownerIndex{repo: r, file: r.indexFile()} }

func (x ownerIndex) run(stdin []string, args ...string) (string, error) {
	return x.repo.run(call{args: args, stdin: strings.Join(stdin, "\x00"), env: []string{"GIT_INDEX_FILE=" + x.file}, config: x.config, writes: true})
}

// stage gives files new entries, and leaves the checkout's own alone.
func (x ownerIndex) stage(files edits) error {
	var removals, additions []string // in this order, since a file may take a folder's place
	for path, e := range files {
		if e.hash == "" {
			removals = append(removals, "0 "+x.repo.zeroHash()+"\t"+path)
		} else {
			additions = append(additions, fmt.Sprintf("%o %s\t%s", uint32(e.mode), e.hash, path))
		}
	}
	if len(files) == 0 {
		return nil
	}
	_, err := x.run(append(removals, additions...), "update-index", "-z", "--index-info")
	return err
}

// refresh has git look at the files whose times alone may have changed.
func (x ownerIndex) refresh() error {
	_, err := x.run(nil, "update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
	return err
}

// staged lists where the index differs from a commit.
func (x ownerIndex) staged(commit string, pathspecs ...string) ([]fileChange, error) {
	out, err := x.run(nil, append([]string{"diff-index", "--cached", "-z", "--no-renames", commit, "--"}, pathspecs...)...)
	return parseRaw(splitNUL(out)), err
}

// fileChange is one file's way from one version to another. A file that is not
// there has an entry with no hash.
type fileChange struct {
	path     string // from the top
	from, to entry
}

// parseRaw reads pairs of ":old-mode new-mode old-hash new-hash status" and a path,
// as far as they go.
func parseRaw(fields []string) (changes []fileChange) {
	version := func(mode, hash string) entry {
		if parsed, err := filemode.New(mode); err == nil && parsed != filemode.Empty {
			return entry{hash: hash, mode: parsed}
		}
		return entry{}
	}
	for ; len(fields) >= 2; fields = fields[2:] {
		about := strings.Fields(fields[0])
		if len(about) != 5 || about[0][0] != ':' {
			break
		}
		changes = append(changes, fileChange{fields[1], version(about[0][1:], about[2]), version(about[1], about[3])})
	}
	return changes
}

func newVersions(changes []fileChange) edits {
	files := edits{}
	for _, change := range changes {
		files[change.path] = change.to
	}
	return files
}

// inScratchIndex runs do on an index that nothing else knows of, and that is empty
// unless do fills it.
func (r *Repo) inScratchIndex(do func(ownerIndex) error) error {
	dir, err := os.MkdirTemp("", "kelix-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return do(ownerIndex{r, filepath.Join(dir, "index"), privateIndex})
}

// matchingFiles returns those of the versions that the checkout's files have.
func (r *Repo) matchingFiles(versions edits) (edits, error) {
	found, toCompare := edits{}, edits{}
	for path, e := range versions {
		info, err := os.Lstat(filepath.Join(r.Top, path))
		switch isFile := err == nil && !info.IsDir(); {
		case e.hash == "" && !isFile, e.mode == filemode.Submodule: // git does not update a submodule's files
			found[path] = e
		case e.hash != "" && isFile:
			found[path], toCompare[path] = e, e
		}
	}
	if len(toCompare) == 0 {
		return found, nil
	}
	return found, r.inScratchIndex(func(x ownerIndex) error {
		stageErr := x.stage(toCompare)
		out, err := x.run(nil, "ls-files", "-z", "--modified")
		for _, path := range splitNUL(out) {
			delete(found, path)
		}
		return cmp.Or(stageErr, err)
	})
}
