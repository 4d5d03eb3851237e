package cluster

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"kelix/adapters/worktree"
)

// sendCopies gives the worker the files that [git] copy names, unless it has
// them as they are.
func (s *node) sendCopies(c *connection, globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	headers, err := listCopies(s.repo.Root, globs)
	if err != nil {
		return err
	}
	sum := sha256.New()
	for _, h := range headers {
		sum.Write(fmt.Appendf(nil, "%q %q %d %d %d\n", h.Name, h.Linkname, h.Mode, h.Size, h.ModTime.UnixNano()))
	}
	listing := string(sum.Sum(nil))
	if listing == c.copies {
		return nil
	}
	archive, err := tempFile(c.tempDir)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := packCopies(archive, s.repo.Root, headers); err != nil {
		return err
	}
	c.copies = ""
	if _, err = c.call(s.ctx, message{Kind: askCopies, file: archive}, nil); err == nil {
		c.copies = listing
	}
	return err
}

func listCopies(checkout string, globs []string) (headers []*tar.Header, err error) {
	seen := map[string]bool{}
	err = worktree.WalkCopies(checkout, globs, func(name string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err != nil || seen[name] {
			return err
		}
		seen[name] = true
		header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
		switch {
		case entry.Type().IsRegular():
			header.Typeflag, header.Size = tar.TypeReg, info.Size()
		case entry.Type() == fs.ModeSymlink:
			header.Typeflag = tar.TypeSymlink
			header.Linkname, err = os.Readlink(filepath.Join(checkout, name))
		default:
			return nil
		}
		headers = append(headers, header)
		return err
	})
	return headers, err
}

func packCopies(to io.Writer, checkout string, headers []*tar.Header) error {
	archive := tar.NewWriter(to)
	for _, header := range headers {
		err := archive.WriteHeader(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			var file *os.File
			if file, err = os.Open(filepath.Join(checkout, header.Name)); err == nil {
				_, err = io.CopyN(archive, file, header.Size)
				file.Close()
			}
		}
		if err != nil {
			return fmt.Errorf("sending %s to the worker: %w", header.Name, err)
		}
	}
	return archive.Close()
}

// unpackCopies makes the archive's files the only ones in the folder that
// stands in for the owner's checkout.
func unpackCopies(from *os.File, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	earlier, err := os.ReadDir(dir)
	for _, entry := range slices.DeleteFunc(earlier, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		err = cmp.Or(err, root.RemoveAll(entry.Name()))
	}
	if _, seekErr := from.Seek(0, io.SeekStart); cmp.Or(err, seekErr) != nil {
		return cmp.Or(err, seekErr)
	}
	for archive := tar.NewReader(from); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = unpackCopy(root, header, archive)
		}
	}
	return err
}

func unpackCopy(root *os.Root, header *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o700); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, header.Name)
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close(), root.Chtimes(header.Name, header.ModTime, header.ModTime))
}
