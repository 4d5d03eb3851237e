package git

import (
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"kelix/planning"
)

// objects reads the repository through go-git. Whatever that cannot read,
// such as reftable, SHA-256 or an object that is yet to be fetched, the git
// program reads instead.
type objects struct {
	storage *filesystem.Storage // nil where go-git cannot open the repository
	// deferred counts the packed objects that git is yet to read in go-git's place.
	deferred int
	dir      string
	packer   *zlib.Writer
}

type entry struct {
	name, hash string
	mode       filemode.FileMode
}

func (e entry) isTree() bool { return e.mode == filemode.Dir }

type commit struct {
	planning.Commit
	tree string
}

func openObjects(l Location) *objects {
	o := &objects{dir: l.Objects(), deferred: -1}
	if l.objectFormat == "sha1" && !l.hasReftable() {
		const cacheSize, largeObject = cache.MiByte, 1 << 20
		o.storage = filesystem.NewStorageWithOptions(osfs.New(l.CommonDir), cache.NewObjectLRU(cacheSize), filesystem.Options{LargeObjectThreshold: largeObject})
	}
	return o
}

func (l Location) hasReftable() bool { return exists(filepath.Join(l.CommonDir, "reftable")) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

var errUnreadable = errors.New("go-git cannot open the repository")

func (o *objects) get(kind plumbing.ObjectType, hash string) (plumbing.EncodedObject, error) {
	if o.storage == nil || len(hash) != hex.EncodedLen(sha1.Size) || !o.isLoose(hash) && o.defersToGit() {
		return nil, errUnreadable
	}
	found, err := o.storage.EncodedObject(kind, plumbing.NewHash(hash))
	if err != nil {
		o.storage.Reindex() // git may have packed it meanwhile
		found, err = o.storage.EncodedObject(kind, plumbing.NewHash(hash))
	}
	return found, err
}

func (o *objects) isLoose(hash string) bool { return exists(filepath.Join(o.dir, hash[:2], hash[2:])) }

// defersToGit leaves packed objects to git until its runs have cost as much as
// go-git's first look at the packs would: that loads their indexes whole.
func (o *objects) defersToGit() bool {
	const bytesPerRun = 512 << 10
	if o.deferred < 0 {
		o.deferred = 0
		files, _ := os.ReadDir(filepath.Join(o.dir, "pack")) // then go-git finds none either
		for _, file := range files {
			if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) == ".idx" {
				o.deferred += int(info.Size())
			}
		}
	}
	defers := o.deferred >= bytesPerRun
	o.deferred = max(0, o.deferred-bytesPerRun)
	return defers
}

// Ref returns the hash that a ref names, or "".
func (r *Repo) Ref(name string) (string, error) {
	name = r.ownRef(name)
	if r.objects.storage != nil {
		ref, err := storer.ResolveReference(r.objects.storage, plumbing.ReferenceName(name))
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return "", nil
		}
		if err == nil && !ref.Hash().IsZero() {
			return ref.Hash().String(), nil
		}
	}
	return r.lookup("rev-parse", "--quiet", "--verify", "--end-of-options", name)
}

// Has reports whether the repository has an object. It is false only if git says so, since
// callers give up work that is gone. Any other failure meets their next use of the object.
func (r *Repo) Has(hash string) bool {
	if _, err := r.objects.get(plumbing.AnyObject, hash); err == nil {
		return true
	}
	_, err := r.run(call{args: []string{"cat-file", "-e", "--end-of-options", hash}})
	const missing, invalid = 1, 128
	return !exitedWith(err, missing) && !exitedWith(err, invalid)
}

// ReadCommit reads one commit.
func (r *Repo) ReadCommit(hash string) (planning.Commit, error) {
	c, err := r.commit(hash)
	if c.Message = r.withoutReceiptSuffix(c.Message); err == nil {
		err = r.readReceiptFiles(&c.Commit)
	}
	return c.Commit, err
}

// Tree returns a commit's tree.
func (r *Repo) Tree(hash string) (string, error) {
	c, err := r.commit(hash)
	return c.tree, err
}

func (r *Repo) commit(hash string) (commit, error) {
	if c, ok := commits.get(hash); ok {
		return c, nil
	}
	var decoded object.Commit
	if raw, err := r.objects.get(plumbing.CommitObject, hash); err == nil && decoded.Decode(raw) == nil {
		c := commit{Commit: planning.Commit{Hash: hash, Message: decoded.Message}, tree: decoded.TreeHash.String()}
		for _, parent := range decoded.ParentHashes {
			c.Parents = append(c.Parents, parent.String())
		}
		return commits.put(hash, c), nil
	}
	var c commit
	if err := r.log([]string{"-1", hash}, func(each commit) { c = each }); err != nil {
		return commit{}, err
	}
	return commits.put(hash, c), nil
}

// entries lists a tree, or the tree of a commit. The empty hash has none.
func (r *Repo) entries(treeish string) ([]entry, error) {
	if c, ok := commits.get(treeish); ok {
		treeish = c.tree
	}
	if list, ok := trees.get(treeish); ok || treeish == "" {
		return list, nil
	}
	raw, err := r.objects.get(plumbing.AnyObject, treeish)
	if err == nil && raw.Type() == plumbing.CommitObject {
		tree, err := r.Tree(treeish)
		if err != nil {
			return nil, err
		}
		return r.entries(tree)
	}
	var tree object.Tree
	if err != nil || tree.Decode(raw) != nil {
		return r.listTree(treeish)
	}
	list := make([]entry, len(tree.Entries))
	for i, e := range tree.Entries {
		list[i] = entry{e.Name, e.Hash.String(), e.Mode}
	}
	return trees.put(treeish, list), nil
}

func (r *Repo) listTree(treeish string) ([]entry, error) {
	out, err := r.run(call{args: []string{"ls-tree", "-z", "--full-tree", treeish}})
	var list []entry
	for _, line := range splitNUL(out) {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		mode, modeErr := filemode.New(fields[0])
		list, err = append(list, entry{name, fields[2], mode}), cmp.Or(err, modeErr)
	}
	if err != nil {
		return nil, err
	}
	return trees.put(treeish, list), nil
}

var errTooLarge = errors.New("the file is too large")

func (r *Repo) blob(hash string, limit int64) (string, error) {
	raw, err := r.objects.get(plumbing.BlobObject, hash)
	if err != nil {
		text, err := r.run(call{args: []string{"cat-file", "blob", hash}})
		if int64(len(text)) > limit {
			return "", errTooLarge
		}
		return text, err
	}
	if raw.Size() > limit {
		return "", errTooLarge
	}
	reader, err := raw.Reader()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	data, err := io.ReadAll(reader)
	return string(data), err
}
