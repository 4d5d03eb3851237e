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

// fileReader reads a location's files. It keeps the first problem, so that a reader
// can go on as if a file that it cannot have were empty.
type fileReader struct {
	Location
	problem *planning.Problem
	excess  map[string]*plansize.Excess // by file, since each format reads it again
}

func (r *fileReader) fail(file string, line int, cause, hint string) {
	if r.problem == nil {
		r.problem = &planning.Problem{File: r.displayPath(file), Line: line, Cause: cause, Hint: hint}
	}
}

func (r *fileReader) failToOpen(file string, err error) {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	r.fail(file, 0, "cannot read it: "+err.Error(), "check the path and its permissions")
}

func (r *fileReader) exists(name string) bool {
	_, err := fs.Stat(r.Files, name)
	return err == nil
}

// text returns a file as UTF-8 with Unix line endings, or "" if there is none.
func (r *fileReader) text(file string) string {
	info, err := fs.Stat(r.Files, file)
	var data []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ""
	case err != nil:
	case !info.Mode().IsRegular():
		r.fail(file, 0, "this is not a regular file", "save the plan in a file, and import that")
	case info.Size() > largestFile:
		r.fail(file, 0, fmt.Sprintf("the file is over %d MB", largestFile>>20), "split it, or take out what is finished")
	default:
		data, err = fs.ReadFile(r.Files, file)
	}
	if err != nil {
		r.failToOpen(file, err)
	}
	text := decode(data)
	if _, known := r.excess[file]; !known {
		r.excess[file] = plansize.OfCounts(text)
	}
	if excess := r.excess[file]; excess != nil {
		r.fail(file, 0, "the file has "+excess.What, "split it, or take out what is finished")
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
func (r *fileReader) glob(dir string, patterns ...string) []string {
	sub, err := fs.Sub(r.Files, dir)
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

// displayPath returns a file's path in the terms in which the owner gave theirs.
func (r *fileReader) displayPath(file string) string {
	base, typed := r.Path, r.Typed
	for !within(base, file) {
		base, typed = path.Dir(base), path.Join(typed, "..")
	}
	if base != "." {
		file = strings.TrimPrefix(file, base)
	}
	return path.Join(typed, file)
}

// storedPath names a file in the plan, which is committed: so of a path outside the
// repository it keeps only the end.
func (r *fileReader) storedPath(file string) string {
	const kept = 3
	if within(r.Root, file) {
		return strings.TrimPrefix(file, r.Root+"/")
	}
	parts := strings.Split(file, "/")
	return "…/" + path.Join(parts[max(0, len(parts)-kept):]...)
}
