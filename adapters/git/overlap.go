package git

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// seemsFreeOfOverlap is a quick look for what git would overwrite in silence: an ignored
// file, or the owner's deletion of a tracked one. Git itself refuses the rest.
func (r *Repo) seemsFreeOfOverlap(changes []fileChange) bool {
	return !slices.ContainsFunc(changes, func(c fileChange) bool {
		if c.from.hash == "" {
			return r.obstacleTo(c.path) != ""
		}
		return c.to.hash != "" && !exists(filepath.Join(r.Top, c.path))
	})
}

// obstacleTo returns what stands where a new file or one of its folders would, or "".
func (r *Repo) obstacleTo(file string) string {
	for at := file; at != "."; at = path.Dir(at) {
		if info, err := os.Lstat(filepath.Join(r.Top, at)); err == nil && info.IsDir() && at != file {
			return ""
		} else if err == nil {
			return at
		}
	}
	return ""
}

// checkOverlap returns an OverlapError for all of the owner's work that the changes would
// overwrite. A file that has its new version already, or one that landed on top of that, is
// not in the way: it stays as it is, and the new version gets staged.
func (x ownerIndex) checkOverlap(name string, changes []fileChange) error {
	r := x.repo
	arrived, err := r.matchingFiles(newVersions(changes))
	if err != nil {
		return err
	}
	ahead, err := r.filesAheadOf(name, changes)
	if err := cmp.Or(err, x.refresh()); err != nil {
		return err
	}
	out, err := x.run(nil, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	inIndex := map[string]string{}
	for _, line := range splitNUL(out) { // each is "mode hash stage", a tab, and the path
		about, file, _ := strings.Cut(line, "\t")
		inIndex[file] = strings.Fields(about)[1]
	}
	if out, err = x.run(nil, "diff-files", "-z", "--name-only", "--ignore-submodules"); err != nil {
		return err
	}
	edited, inTheWay, toStage := splitNUL(out), map[string]bool{}, edits{}
	var obstacles []string
	for _, c := range changes {
		_, isEdited := slices.BinarySearch(edited, c.path)
		hasArrived, isAhead := arrived.has(c.path), ahead.has(c.path) && ahead[c.path] != c.from
		switch {
		case inIndex[c.path] == c.to.hash && c.to.hash != c.from.hash: // git leaves such a file alone
		case inIndex[c.path] != c.from.hash:
			inTheWay[c.path] = true
		case (hasArrived || isAhead) && c.to.hash != "" && c.to.mode != filemode.Submodule:
			toStage[c.path] = c.to
		case isEdited && !hasArrived:
			inTheWay[c.path] = true
		case c.from.hash == "" && c.to.mode != filemode.Submodule && r.obstacleTo(c.path) != "":
			obstacles = append(obstacles, ":(literal)"+r.obstacleTo(c.path))
		}
	}
	for some := range slices.Chunk(obstacles, 500) { // a command line is only so long
		if out, err = x.run(nil, append([]string{"ls-files", "-z", "--others", "--"}, some...)...); err != nil {
			return err
		}
		for _, file := range splitNUL(out) {
			inTheWay[file] = true
		}
	}
	if len(inTheWay) > 0 {
		return &branch.OverlapError{Paths: slices.Sorted(maps.Keys(inTheWay))}
	}
	return x.stage(toStage)
}

var refusedPath = lazy.Regexp(`(?ms)^error: (?:Entry|Untracked working tree file|Updating) '(.+?)' (?:not uptodate|would |overlaps)`)

// explainRefusal returns nil for a failure that may have come after git began to write.
func explainRefusal(said string) error {
	if m := refusedPath().FindStringSubmatch(said); m != nil {
		return &branch.OverlapError{Paths: m[1:]}
	}
	if strings.Contains(said, "resolve your current index") {
		return fault.New(fault.Later, "the checkout has unresolved conflicts", "resolve them; the next run goes on")
	}
	return nil
}
