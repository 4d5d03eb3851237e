package git

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"kelix/adapters/proc"
	"kelix/markdown/lazy"
)

var fullHash = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (r *Repo) bundleSignature() string {
	return "# v3 git bundle\n@object-format=" + r.objectFormat + "\n"
}

// Bundle writes what the tips need, beyond what the held objects do. A tip may
// be a bare tree. Git's own command wants a ref for each, so the header is
// written here.
func (r *Repo) Bundle(to *os.File, tips, held []string) error {
	kinds, err := r.kinds(held)
	if err != nil {
		return err
	}
	var header, revisions strings.Builder
	for hash, kind := range kinds {
		revisions.WriteString("^" + hash + "\n")
		if kind == "commit" {
			header.WriteString("-" + hash + "\n")
		}
	}
	for i, tip := range tips {
		revisions.WriteString(tip + "\n")
		header.WriteString(tip + " refs/kelix/tips/" + strconv.Itoa(i) + "\n")
	}
	if _, err := to.WriteString(r.bundleSignature() + header.String() + "\n"); err != nil {
		return err
	}
	return r.stream(proc.Tool{Stdin: revisions.String(), To: to}, "pack-objects", "--revs", "--thin", "--delta-base-offset", "--stdout", "-q")
}

// kinds returns the type of each of the objects that the repository has.
func (r *Repo) kinds(hashes []string) (map[string]string, error) {
	hashes = slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return !fullHash().MatchString(hash) })
	if len(hashes) == 0 {
		return nil, nil
	}
	out, err := r.run(call{args: []string{"cat-file", "--batch-check"}, stdin: strings.Join(hashes, "\n") + "\n", env: []string{"GIT_NO_LAZY_FETCH=1"}})
	kinds := map[string]string{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 {
			kinds[fields[0]] = fields[1]
		}
	}
	return kinds, err
}

// TakeTree stores a bundle that was made elsewhere of a tree's changes to a
// base. Every object must pass fsck, and the tree must be whole. No ref is made.
func (r *Repo) TakeTree(bundle *os.File, tree, base string) error {
	if _, err := r.seekPack(bundle); err != nil {
		return fmt.Errorf("reading a bundle: %w", err)
	}
	// Loose, as a local worker's are: one can be deleted without the others.
	err := r.trackNewObjects(func(env []string) error {
		return r.stream(proc.Tool{From: bundle, Env: env}, "unpack-objects", "-q", "--strict")
	})
	if err != nil {
		return err
	}
	kinds, err := r.kinds([]string{tree})
	if err != nil {
		return err
	}
	if kinds[tree] != "tree" {
		return errors.New("the bundle does not hold its tree")
	}
	_, err = r.run(call{args: []string{"rev-list", "--objects", "--quiet", tree, "--not", base}})
	return err
}

func (r *Repo) unbundle(bundle *os.File) error {
	count, err := r.seekPack(bundle)
	if err != nil {
		return fmt.Errorf("reading a bundle: %w", err)
	}
	// As in a fetch: a pack for each small change would slow every reader.
	const mostLoose = 100
	args := []string{"unpack-objects", "-q"}
	if count > mostLoose {
		args = []string{"index-pack", "--stdin", "--fix-thin"}
	}
	return r.stream(proc.Tool{From: bundle}, args...)
}

// seekPack moves to the end of a bundle's header, and returns how many objects follow.
func (r *Repo) seekPack(bundle *os.File) (objects uint32, err error) {
	const longestHeader = 64 << 20
	reader := bufio.NewReader(io.NewSectionReader(bundle, 0, longestHeader))
	if start, _ := reader.Peek(len(r.bundleSignature())); string(start) != r.bundleSignature() {
		return 0, errors.New("it is not one of " + r.objectFormat + " objects")
	}
	var offset int64
	for line := []byte(nil); len(line) != 1; offset += int64(len(line)) {
		if line, err = reader.ReadSlice('\n'); err != nil {
			return 0, err
		}
	}
	var pack struct{ Signature, Version, Objects uint32 }
	if err := binary.Read(reader, binary.BigEndian, &pack); err != nil {
		return 0, err
	}
	_, err = bundle.Seek(offset, io.SeekStart)
	return pack.Objects, err
}

// stream runs git on a pack, which may be larger than memory.
func (r *Repo) stream(tool proc.Tool, args ...string) error {
	tool.Args, tool.Dir, tool.Env = append([]string{"git"}, args...), r.Root, append(tool.Env, "LANGUAGE=C", "GIT_TERMINAL_PROMPT=0")
	out, err := proc.Capture(tool)
	if err == nil && out.Code != 0 {
		return failureOf(args[0], out)
	}
	return err
}
