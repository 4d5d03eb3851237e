package git

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"kelix/loop/branch"
)

// linksOut reports whether a tree's entry is a link to something that no other clone would
// have. It follows the links on the way as the system would, since ".." after one goes elsewhere.
func (r *Repo) linksOut(treeish, file string, e entry) bool {
	const mostLinks = 40
	if e.mode != filemode.Symlink {
		return false
	}
	at, rest := ".", strings.Split(file, "/")
	for links := 0; len(rest) > 0 && links < mostLinks; { // a loop leads nowhere
		at, rest = path.Join(at, rest[0]), rest[1:]
		if at == ".." || at == ".git" {
			return true
		}
		found, err := r.find(treeish, r.FromRoot(at))
		if err != nil || found.mode != filemode.Symlink {
			continue // the comparison meets any lasting error too
		}
		target, err := r.blob(found.hash, branch.LargestFile)
		if err != nil || path.IsAbs(target) {
			return true
		}
		at, rest, links = path.Dir(at), append(strings.Split(target, "/"), rest...), links+1
	}
	return false
}
