package worktree

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Python takes bytecode for current if its source has the size and the second of change
// that it was compiled from. A worktree's file may have several versions in one second.
const (
	bytecodeFolder = "__pycache__"
	bytecodeSuffix = ".pyc"
)

// notePython looks through an index, whose paths each end in a zero byte, so that
// a repository without Python needs no process. A chance match only costs one.
func (w *Worktree) notePython(index []byte) {
	w.hasPython = w.hasPython || bytes.Contains(index, []byte(".py\x00"))
	w.tracksBytecode = w.hasPython && bytes.Contains(index, []byte(bytecodeSuffix+"\x00"))
}

// dropStaleBytecode keeps Python from running an earlier version of a file, or if
// sources may have been deleted, from importing what is left of them.
func (w *Worktree) dropStaleBytecode(afterDeletions bool) error {
	if !w.hasPython {
		return nil
	}
	untracked, err := w.index.Untracked()
	if err != nil {
		return err
	}
	for _, name := range untracked {
		switch path := filepath.Join(w.top(), name); {
		case strings.HasSuffix("/"+name, "/"+bytecodeFolder+"/"):
			dropStaleUnder(path, filepath.Dir(path))
		case strings.HasSuffix(name, bytecodeSuffix):
			if source := sourceOf(path); afterDeletions || isFile(source) {
				dropIfStale(path, source)
			}
		case afterDeletions && strings.HasSuffix(name, "/") && holdsOnlyBytecode(path):
			_ = removeAll(path) // any folder can be imported, but one that has to stay has no names in it
		}
	}
	if prefix := os.Getenv("PYTHONPYCACHEPREFIX"); prefix != "" {
		if !filepath.IsAbs(prefix) {
			prefix = filepath.Join(w.Dir(), prefix)
		}
		dropStaleUnder(filepath.Join(prefix, w.top()), w.top())
		if resolved, err := filepath.EvalSymlinks(w.top()); err == nil && resolved != w.top() {
			dropStaleUnder(filepath.Join(prefix, resolved), resolved)
		}
	}
	return w.outdateTrackedBytecode()
}

// outdateTrackedBytecode deletes nothing, since that would be a change to the tree.
func (w *Worktree) outdateTrackedBytecode() error {
	if !w.tracksBytecode {
		return nil
	}
	entries, err := w.index.Fingerprint([]string{"*" + bytecodeSuffix})
	for entry := range strings.SplitSeq(entries, "\n") {
		if _, name, ok := strings.Cut(entry, "\t"); ok {
			file := filepath.Join(w.top(), name)
			outdate(file, sourceOf(file))
		}
	}
	return err
}

// dropStaleUnder goes through a folder of bytecode that mirrors a folder of sources.
func dropStaleUnder(cache, sources string) {
	_ = filepath.WalkDir(cache, func(file string, entry fs.DirEntry, _ error) error { // what cannot be listed is not the owner's
		switch {
		case entry != nil && entry.Name() == "site-packages":
			return fs.SkipDir
		case strings.HasSuffix(file, bytecodeSuffix):
			dropIfStale(file, sourceOf(filepath.Join(sources, file[len(cache):])))
		}
		return nil
	})
}

// sourceOf knows names such as cart.pyc and __pycache__/cart.cpython-312-pytest-9.0.1.pyc.
func sourceOf(bytecode string) string {
	dir := strings.TrimSuffix(filepath.Dir(bytecode), "/"+bytecodeFolder)
	module, _, found := strings.Cut(filepath.Base(bytecode), ".cpython-")
	if !found {
		module, _, _ = strings.Cut(module, ".")
	}
	return filepath.Join(dir, module+".py")
}

// dropIfStale goes by the times of change in full, which are finer than Python's.
func dropIfStale(bytecode, source string) {
	compiled, err := os.Lstat(bytecode)
	isEarlier := func(info fs.FileInfo, statErr error) bool {
		return statErr == nil && info.ModTime().Before(compiled.ModTime())
	}
	if err != nil || isEarlier(os.Lstat(source)) && isEarlier(os.Stat(source)) {
		return
	}
	if os.Remove(bytecode) != nil { // a check in a container leaves root's files
		outdate(bytecode, source)
	}
}

// outdate moves a source's time of change on by a second, if the bytecode names that time.
func outdate(bytecode, source string) {
	const timeAt, timeEnd = 8, 12 // as in PEP 552
	info, err := os.Lstat(source)
	if err != nil || !info.Mode().IsRegular() || !isFile(bytecode) {
		return
	}
	data, _ := os.ReadFile(bytecode) // then Python cannot read it either
	if len(data) >= timeEnd && int64(binary.LittleEndian.Uint32(data[timeAt:])) == info.ModTime().Unix() {
		_ = os.Chtimes(source, time.Time{}, info.ModTime().Truncate(time.Second).Add(time.Second)) // git has written it as this user
	}
}

// holdsOnlyBytecode reports whether a folder is what remains of a deleted package.
func holdsOnlyBytecode(dir string) (is bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && entry.Name() == bytecodeFolder:
			is = true
			return fs.SkipDir
		case err == nil && entry.IsDir():
			return nil
		}
		// A name with an interpreter's tag in it belongs to a cache of its own.
		if is = err == nil && strings.HasSuffix(entry.Name(), bytecodeSuffix) && strings.Count(entry.Name(), ".") == 1; !is {
			return fs.SkipAll
		}
		return nil
	})
	return is
}
