package git

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// packs returns the paths of the repository's packs, without an extension.
func (r *Repo) packs() (paths []string) {
	names, _ := fs.Glob(os.DirFS(r.Objects()), "pack/[^.]*.idx") // the pattern is valid
	for _, name := range names {
		paths = append(paths, filepath.Join(r.Objects(), strings.TrimSuffix(name, ".idx")))
	}
	return paths
}

// packUses returns when packs were just touched. Git touches a whole pack, and
// not its index, when it would have stored one of its objects again.
func (r *Repo) packUses() (times []time.Time) {
	for _, pack := range r.packs() {
		data, dataErr := os.Stat(pack + ".pack")
		index, indexErr := os.Stat(pack + ".idx")
		if dataErr == nil && indexErr == nil && data.ModTime().After(index.ModTime()) && isWithinAnHour(data.ModTime()) {
			times = append(times, data.ModTime())
		}
	}
	return times
}

// unpack has git take unreachable objects out of its packs, if any of these are
// there. That deletes nothing. It returns those that are still packed, and the
// times that git has given to the others' files.
func (r *Repo) unpack(kinds map[string]string, packsInUse bool) (packed map[string]bool, loosened periods, err error) {
	packed, packs, err := r.findPacked(kinds)
	if err != nil || packsInUse {
		return packed, nil, err
	}
	for _, pack := range packs {
		if info, err := os.Stat(pack + ".pack"); err == nil && !exists(pack+".keep") {
			second := info.ModTime().Truncate(time.Second)
			loosened = append(loosened, period{second, second})
		}
	}
	if len(loosened) == 0 {
		return packed, nil, nil
	}
	r.noteUnlanded(unlandedLine{Busy: loosened})
	if err := r.write(call{args: []string{"repack", "-A", "-d", "-l", "-q"}}); err != nil {
		return nil, nil, err
	}
	packed, _, err = r.findPacked(kinds)
	return packed, loosened, err
}

// findPacked returns those of the objects that are in packs, and those packs.
func (r *Repo) findPacked(kinds map[string]string) (packed map[string]bool, packs []string, err error) {
	packed = map[string]bool{}
	for _, pack := range r.packs() {
		index, err := os.Open(pack + ".idx")
		if err != nil {
			return nil, nil, err
		}
		err = r.eachLine(index, func(line string) {
			if fields := strings.Fields(line); len(fields) > 1 && kinds[fields[1]] != "" {
				packed[fields[1]] = true
				packs = slices.Compact(append(packs, pack))
			}
		}, "show-index", "--object-format="+r.objectFormat)
		if err := cmp.Or(err, index.Close()); err != nil {
			return nil, nil, err
		}
	}
	return packed, packs, nil
}
