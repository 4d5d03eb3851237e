package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kelix/internal/plansize"
	"kelix/planning"
)

const largestFile = 8 << 20

// tree reads a location's files. It keeps the first problem, so that a reader
// can go on as if a file that it cannot have were empty.
type tree struct {
	Location
	problem *planning.Problem
	excess  map[string]*plansize.Excess // by file, since each kind reads it again
}

func (t *tree) fail(file string, line int, cause, hint string) {
	if t.problem == nil {
		t.problem = &planning.Problem{File: t.shown(file), Line: line, Cause: cause, Hint: hint}
	}
}

func (t *tree) failToOpen(file string, err error) {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	t.fail(file, 0, "cannot read it: "+err.Error(), "check the path and its permissions")
}

func (t *tree) exists(name string) bool {
	_, err := fs.Stat(t.Files, name)
	return err == nil
}

// text returns a file as UTF-8 with Unix line endings, or "" if there is none.
func (t *tree) text(file string) string {
	info, err := fs.Stat(t.Files, file)
	var data []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ""
	case err != nil:
	case !info.Mode().IsRegular():
		t.fail(file, 0, "this is not a regular file", "save the plan in a file, and import that")
	case info.Size() > largestFile:
		t.fail(file, 0, fmt.Sprintf("the file is over %d MB", largestFile>>20), "split it, or take out what is finished")
	default:
		data, err = fs.ReadFile(t.Files, file)
	}
	if err != nil {
		t.failToOpen(file, err)
	}
	text := decode(data)
	if _, known := t.excess[file]; !known {
		t.excess[file] = plansize.OfCounts(text)
	}
	if excess := t.excess[file]; excess != nil {
		t.fail(file, 0, "the file has "+excess.What, "split it, or take out what is finished")
		return ""
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// decode knows UTF-16 by its byte order mark, or by the NUL in a first
// character that is ASCII.
func decode(data []byte) string {
	plain := unicode.UTF8
	switch {
	case len(data) < 2:
	case data[1] == 0:
		plain = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0:
		plain = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(plain.NewDecoder()), data) // they replace what they cannot read
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// glob matches patterns from a folder, whose own name is not a pattern.
func (t *tree) glob(dir string, patterns ...string) []string {
	sub, err := fs.Sub(t.Files, dir)
	if err != nil {
		return nil
	}
	var files []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(sub, pattern) // the patterns are constants, and well formed
		for _, match := range matches {
			files = append(files, path.Join(dir, match))
		}
	}
	return files
}

func sibling(file, name string) string { return path.Join(path.Dir(file), name) }

func folderName(file string) string { return path.Base(path.Dir(file)) }

func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// shown returns a file's path in the terms in which the owner gave theirs.
func (t *tree) shown(file string) string {
	base, typed := t.Path, t.Typed
	for !within(base, file) {
		base, typed = path.Dir(base), path.Join(typed, "..")
	}
	if base != "." {
		file = strings.TrimPrefix(file, base)
	}
	return path.Join(typed, file)
}

// place names a file in the plan, which is committed: so of a path outside the
// repository it keeps only the end.
func (t *tree) place(file string) string {
	const kept = 3
	if within(t.Root, file) {
		return strings.TrimPrefix(file, t.Root+"/")
	}
	parts := strings.Split(file, "/")
	return "…/" + path.Join(parts[max(0, len(parts)-kept):]...)
}
