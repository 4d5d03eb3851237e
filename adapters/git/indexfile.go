package git

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/hex"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// staged is a file in an index.
type staged struct {
	path, hash []byte
	mode       filemode.FileMode
}

// read reads a SHA-1 index of version 2 with no conflict in it, and is false for
// any other. Go-git's decoder takes as long as a run of git does.
func (x Index) read() (files []staged, ok bool) {
	if x.repo.objectFormat != "sha1" {
		return nil, false
	}
	// As in gitformat-index(5).
	const header, modeAt, hashAt, flagsAt, pathAt, stageAndExtended = 12, 24, 40, 60, 62, 0x70
	data, err := os.ReadFile(x.file)
	if err != nil || len(data) < header+sha1.Size || string(data[:8]) != "DIRC\x00\x00\x00\x02" {
		return nil, false
	}
	count, rest := int(binary.BigEndian.Uint32(data[8:])), data[header:len(data)-sha1.Size]
	files = make([]staged, 0, min(count, len(rest)/pathAt))
	for range count {
		length := bytes.IndexByte(rest[min(pathAt, len(rest)):], 0)
		size := (pathAt + length + 8) &^ 7
		if length <= 0 || size > len(rest) || rest[flagsAt]&stageAndExtended != 0 {
			return nil, false
		}
		files = append(files, staged{rest[pathAt : pathAt+length], rest[hashAt:flagsAt], filemode.FileMode(binary.BigEndian.Uint32(rest[modeAt:]))})
		rest = rest[size:]
	}
	// An extension that a reader may skip has a capital first letter.
	for len(rest) >= 8 && rest[0] >= 'A' && rest[0] <= 'Z' {
		rest = rest[min(8+int(binary.BigEndian.Uint32(rest[4:])), len(rest)):]
	}
	return files, len(rest) == 0
}

// folder is a tree that an index amounts to, stored or not.
type folder struct {
	name    string
	content []byte
	sum     [sha1.Size]byte
	files   []staged // with the folders among them, and by name alone
	folders []folder
}

func (f folder) hash() string { return hex.EncodeToString(f.sum[:]) }

// buildFolder makes the folder of the files that start with a prefix, and returns
// those after them. An index has them in the order of a tree.
func buildFolder(prefix []byte, files []staged) (f folder, rest []staged) {
	for len(files) > 0 && bytes.HasPrefix(files[0].path, prefix) {
		e, name := files[0], files[0].path[len(prefix):]
		if slash := bytes.IndexByte(name, '/'); slash < 0 {
			files = files[1:]
		} else {
			var inner folder
			inner, files = buildFolder(e.path[:len(prefix)+slash+1], files)
			name = name[:slash]
			inner.name, e.mode, e.hash = string(name), filemode.Dir, inner.sum[:]
			f.folders = append(f.folders, inner)
		}
		f.files = append(f.files, staged{name, e.hash, e.mode})
		f.content = append(strconv.AppendUint(f.content, uint64(e.mode), 8), ' ')
		f.content = append(append(append(f.content, name...), 0), e.hash...)
	}
	f.sum = sha1.Sum(withHeader(plumbing.TreeObject, f.content))
	return f, files
}

func (x Index) rootFolder() (root folder, ok bool) {
	files, ok := x.read()
	root, _ = buildFolder(nil, files)
	return root, ok
}

// storeFolder stores those trees of a folder that a stored one does not have.
func (r *Repo) storeFolder(f folder, stored string) (ok bool) {
	if f.hash() == stored {
		return true
	}
	entries, err := r.entries(stored)
	known := map[string]string{}
	for _, e := range entries {
		if e.isTree() {
			known[e.name] = e.hash
		}
	}
	for _, inner := range f.folders {
		if err != nil || !r.storeFolder(inner, known[inner.name]) {
			return false
		}
	}
	trees.put(f.hash(), f.entries())
	return r.store(plumbing.TreeObject, f.content) != ""
}

func (f folder) entries() []entry {
	entries := make([]entry, len(f.files))
	for i, e := range f.files {
		entries[i] = entry{string(e.path), hex.EncodeToString(e.hash), e.mode}
	}
	return entries
}

// WriteTree stores the index as a tree. The less that differs from the base,
// the less there is to write.
func (x Index) WriteTree(base string) (string, error) {
	if root, ok := x.rootFolder(); ok && x.repo.storeFolder(root, base) {
		return root.hash(), nil
	}
	out, err := x.store(nil, "write-tree")
	return strings.TrimSpace(out), err
}
