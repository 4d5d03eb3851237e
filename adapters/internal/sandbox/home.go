package sandbox

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"kelix/markdown/lazy"
)

// The project's commands share a home folder of their own, so nothing that they write there is ever used by the owner's.
// Since they can leave any link in it, kelix changes it only through an os.Root.

const pnpmStore = ".local/share/pnpm/store"

// toolSettings are copied into that folder, without credentials and without what leads to the owner's own files.
var toolSettings = []string{
	".gitconfig", ".config/git/config", ".config/go/env", ".config/go/telemetry/mode", "Library/Application Support/go/env", ".cargo/config.toml", ".cargo/config",
	".npmrc", ".yarnrc", ".yarnrc.yml", pnpmSettings, ".cache/node/corepack/lastKnownGood.json", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".condarc",
	".m2/settings.xml", ".gradle/gradle.properties", ".tool-versions", ".config/mise/config.toml",
}

const pnpmSettings = ".config/pnpm/rc"

// restOfSetting is the rest of a line, and the lines that continue it.
const restOfSetting = `(?:.*\\\n)*.*$`

var (
	// A value that starts with $ names a variable, and is no secret.
	credentials = lazy.Regexp(`(?im)(https?://)[^/@\s"'$]+@|<(?:password|passphrase|privateKey|httpHeaders)>(?s:.*?)</(?:password|passphrase|privateKey|httpHeaders)>|` +
		`^[ \t]*[^<=\s]*(?:token|_auth|authident|pass|password|passphrase|secret|key|extraheader)"?[ \t]*[=: ][ \t]*["']?[^$\s"'=]` + restOfSetting)
	ownersFiles = lazy.Regexp(`(?im)<localRepository>.*?</localRepository>|^[ \t]*(?:path|hookspath|templatedir|fsmonitor|helper|gpgsign|` +
		`gopath|gobin|gocache|gomodcache|gotmpdir|prefix|cache|cache-dir|store-dir|target-dir)[ \t]*=` + restOfSetting)
)

func withoutOwnersParts(text []byte) []byte {
	return ownersFiles().ReplaceAll(credentials().ReplaceAll(text, []byte("$1")), nil)
}

// filled has the links of each home folder that this process has filled.
var filled = struct {
	sync.Mutex
	links map[string]map[string]string
}{links: map[string]map[string]string{}}

// fillHome gives the project's home folder the owner's toolchains, settings and downloaded packages, once in a run.
func fillHome(h host, place Place, links map[string]string) error {
	filled.Lock()
	defer filled.Unlock()
	record := filepath.Join(place.Project, "links.json")
	data, missing := os.ReadFile(record)
	if last, isFilled := filled.links[place.Project]; isFilled && missing == nil && maps.Equal(last, links) {
		return nil
	}
	home, err := os.OpenRoot(place.home())
	if err != nil {
		return err
	}
	defer home.Close()
	var earlier map[string]string
	_ = json.Unmarshal(data, &earlier) // without a record, old links lead to what cannot be read
	for name, target := range earlier {
		if now, _ := home.Readlink(name); now == target && links[name] != target { // one that is gone needs no removal
			err = cmp.Or(err, home.Remove(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if !isLinked(links, filepath.Dir(name)) {
			err = cmp.Or(err, putLink(home, name, links[name]))
		}
	}
	for _, name := range toolSettings {
		if !isLinked(links, name) {
			err = cmp.Or(err, copySettings(h, home, name))
		}
	}
	for _, cache := range downloads {
		if !isLinked(links, cache.folder) && place.Has(cache.manifest) {
			cache.link(h, home)
		}
	}
	if err != nil {
		return fmt.Errorf("filling the sandbox's home folder %s: %w", place.home(), err)
	}
	filled.links[place.Project] = links
	data, err = json.Marshal(links)
	return cmp.Or(err, os.WriteFile(record, data, 0o600))
}

// isLinked reports whether a path, or a folder above it, is among the links.
func isLinked(links map[string]string, name string) bool {
	return name != "." && (links[name] != "" || isLinked(links, filepath.Dir(name)))
}

func copySettings(h host, home *os.Root, name string) error {
	text, _ := os.ReadFile(h.inHome(name)) // the owner's tools cannot read it either
	if text = withoutOwnersParts(text); name == pnpmSettings {
		text = fmt.Appendf(text, "\nstore-dir=%s\n", filepath.Join(home.Name(), pnpmStore))
	}
	if len(text) == 0 {
		_ = home.Remove(name) // mostly there is none
		return nil
	}
	return putFile(home, name, text, 0o600)
}

func putLink(root *os.Root, name, target string) error {
	if now, _ := root.Readlink(name); now == target { // any error is for the writing to find
		return nil
	}
	return replace(root, name, func(draft string) error { return root.Symlink(target, draft) })
}

func putFile(root *os.Root, name string, text []byte, mode fs.FileMode) error {
	return replace(root, name, func(draft string) error { return root.WriteFile(draft, text, mode) })
}

// replace puts something in place in one step, whatever is there, since other workers may be using the folder.
func replace(root *os.Root, name string, create func(draft string) error) error {
	draft := name + "." + rand.Text()
	if err := cmp.Or(makeFolder(root, filepath.Dir(name)), create(draft)); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		// Go's module cache cannot be removed as it is.
		if err := root.Rename(name, draft+".old"); err != nil {
			return err
		}
		_ = root.RemoveAll(draft + ".old") // the rest goes when the project's folder is pruned
	}
	return root.Rename(draft, name)
}

// makeFolder removes any file or link that is in the way.
func makeFolder(root *os.Root, name string) error {
	info, missing := root.Lstat(name)
	if missing == nil && info.IsDir() {
		return nil
	}
	if err := makeFolder(root, filepath.Dir(name)); err != nil {
		return err
	}
	if missing == nil {
		_ = root.Remove(name) // another worker may have been quicker
	}
	if err := root.Mkdir(name, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
