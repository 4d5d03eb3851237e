package git

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// incomingPrefix starts the name of a folder that takes one command's new
// objects. Git's gc clears away any such folder that a kill leaves.
const incomingPrefix = "tmp_objdir-kelix-"

// runStoring is run for a command that stores objects of work that may never land.
func (r *Repo) runStoring(c call) (out string, err error) {
	err = r.trackNewObjects(func(env []string) error {
		c.env = slices.Concat(c.env, env)
		out, err = r.run(c)
		return err
	})
	return out, err
}

// trackNewObjects has git store objects in a folder of their own, notes them as
// unlanded, and moves them in. Git puts none there that the repository has, which
// is the only way to tell an agent's file from the same one of the owner's.
func (r *Repo) trackNewObjects(store func(env []string) error) error {
	dir := filepath.Join(r.Objects(), incomingPrefix+rand.Text())
	if !exists(r.SharedDir()) || os.Mkdir(dir, 0o777) != nil {
		return store(nil) // git words what is wrong
	}
	defer os.RemoveAll(dir)
	made, err := os.Stat(dir) // the clock of files lags behind time.Now
	if err != nil {
		return err
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(r.Objects()) + `"`
	packUses := r.packUses()
	storeErr := store([]string{"GIT_OBJECT_DIRECTORY=" + dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoted})
	line := unlandedLine{Added: objectStamps{}, Busy: periods{{made.ModTime(), time.Now()}}, PackUses: packUses}
	files, _ := fs.Glob(os.DirFS(dir), "*/*") // the pattern is valid
	for _, file := range files {
		if hash := strings.Replace(file, "/", "", 1); fullHash().MatchString(hash) && !exists(r.looseFile(hash)) {
			if info, err := os.Lstat(filepath.Join(dir, file)); err == nil {
				line.Added[hash] = objectStamp{info.ModTime(), info.Size()}
			}
		}
	}
	r.noteUnlanded(line)
	return cmp.Or(r.moveIncoming(dir, files), storeErr)
}

// moveIncoming also moves packs, which a partial clone may have fetched meanwhile.
func (r *Repo) moveIncoming(dir string, files []string) error {
	// A pack counts once it has its index.
	isIndex := func(file string) bool { return path.Ext(file) == ".idx" }
	for _, indexes := range []bool{false, true} {
		for _, file := range files {
			from, to := filepath.Join(dir, file), filepath.Join(r.Objects(), file)
			// Moving a whole folder keeps the mode that git gave it for the owner's group.
			if isIndex(file) != indexes || !exists(from) || os.Rename(filepath.Dir(from), filepath.Dir(to)) == nil {
				continue
			}
			if err := os.Rename(from, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeStaleIncoming removes the folders of commands whose run was killed before a time.
func (r *Repo) removeStaleIncoming(before time.Time) {
	names, _ := fs.Glob(os.DirFS(r.Objects()), incomingPrefix+"*") // the pattern is valid
	for _, name := range names {
		dir := filepath.Join(r.Objects(), name)
		if info, err := os.Lstat(dir); err == nil && info.ModTime().Before(before) {
			os.RemoveAll(dir)
		}
	}
}
