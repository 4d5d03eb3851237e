package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"kelix/loop/fault"
)

// Cache stands in for the owner's repository on a worker's machine. Several
// workers share one, and must take turns to open it and to change its refs.
type Cache struct {
	*Repo
	tags map[string]string // the origin's, until the cache has them
}

// OpenCache returns the cache in a folder, having made it if need be. The root
// takes the place of the owner's checkout.
func OpenCache(dir, root string, origin Origin, writerEnv string) (*Cache, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	if !exists(dir) {
		if err := makeCache(dir, origin.Format); err != nil {
			return nil, err
		}
	}
	for name, text := range origin.Files {
		if path := filepath.Join(dir, name); textOf(path) != text {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), renameio.WriteFile(path, []byte(text), 0o600)); err != nil {
				return nil, err
			}
		}
	}
	if err := os.WriteFile(filepath.Join(root, ".git"), []byte("gitdir: "+dir+"\n"), 0o600); err != nil {
		return nil, err
	}
	location, err := Locate(root)
	if err != nil {
		return nil, err
	}
	// A git that was killed with its machine leaves these, and it is the caller's turn.
	_ = filepath.WalkDir(filepath.Join(dir, "refs"), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			os.Remove(path)
		}
		return nil
	})
	tags := map[string]string{}
	maps.Copy(tags, origin.Tags)
	return &Cache{Repo: Open(location, writerEnv), tags: tags}, nil
}

// makeCache works beside the folder, so that no half-made cache is ever found.
func makeCache(dir, format string) error {
	draft := dir + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	outside := &Repo{Location: Location{Top: filepath.Dir(dir)}}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template=", "--object-format=" + format, draft},
		{"config", "--file", draft + "/config", "core.bare", "false"},
		{"config", "--file", draft + "/config", "include.path", originConfig},
	} {
		if _, err := outside.run(call{args: args}); errors.Is(err, exec.ErrNotFound) {
			return fault.New(fault.Setup, "git is not on PATH", "install git "+oldestGit+" or later")
		} else if err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}

// Fill makes sure of a commit, a tree and the origin's tags, and keeps the
// first two under a name. If anything is missing, fetch returns a bundle of all three.
func (c *Cache) Fill(name, commit, tree string, fetch func(held []string) (*os.File, error)) error {
	tips := append([]string{commit, tree}, slices.Collect(maps.Values(c.tags))...)
	if c.requireComplete(tips...) != nil {
		refs, err := c.refsUnder("refs")
		if err != nil {
			return err
		}
		held := slices.Collect(maps.Values(refs))
		if c.requireComplete(commit) == nil {
			// To git, holding a commit does not imply its tree where only a tree is wanted.
			own, err := c.Tree(commit)
			if err != nil {
				return err
			}
			held = append(held, commit, own)
		}
		bundle, err := fetch(held)
		if err != nil {
			return err
		}
		defer bundle.Close()
		if err := cmp.Or(c.unbundle(bundle), c.requireComplete(tips...)); err != nil {
			return err
		}
	}
	return cmp.Or(c.mirrorTags(), c.update(keepRefCommand(name, "head", commit)+keepRefCommand(name, "tree", tree)))
}

// KeepTree notes a tree that was made here, so that it is not sent back.
func (c *Cache) KeepTree(name, tree string) error {
	return c.update(keepRefCommand(name, "made", tree))
}

func keepRefCommand(name, what, hash string) string {
	return fmt.Sprintf("update refs/kelix/%s/%s %s\n", name, what, hash)
}

// requireComplete fails unless all that the tips need is there. Refs are taken to be whole.
func (c *Cache) requireComplete(tips ...string) error {
	_, err := c.run(call{args: []string{"rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"}, stdin: strings.Join(tips, "\n") + "\n"})
	return err
}

func (c *Cache) mirrorTags() error {
	if c.tags == nil {
		return nil
	}
	present, err := c.refsUnder("refs/tags")
	if err != nil {
		return err
	}
	var gone, changed strings.Builder
	for name := range present {
		if c.tags[name] == "" {
			gone.WriteString("delete " + name + "\n")
		}
	}
	for name, hash := range c.tags {
		if present[name] != hash {
			changed.WriteString("update " + name + " " + hash + "\n")
		}
	}
	c.tags = nil
	// One transaction cannot replace the tag v1 by v1/a.
	return cmp.Or(c.update(gone.String()), c.update(changed.String()))
}

func (c *Cache) update(commands string) error {
	if commands == "" {
		return nil
	}
	_, err := c.run(call{args: []string{"update-ref", "--stdin"}, stdin: commands, writes: true})
	return err
}
