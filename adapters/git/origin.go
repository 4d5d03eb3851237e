package git

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"kelix/loop/fault"
)

// Origin is what a cache on another machine needs to stand in for the repository.
type Origin struct {
	ID     string // tells it from other repositories, and from itself at another depth
	Name   string // of the checkout's folder
	Format string
	Files  map[string]string // by path in the git directory
	Tags   map[string]string // hashes by ref
}

const originConfig = "origin.config"

// Origin describes the repository, in which a commit is to be worked on.
func (r *Repo) Origin(commit string) (Origin, error) {
	if err := r.requireTop("[workers] launcher"); err != nil {
		return Origin{}, err
	}
	// The content of such files is in a store that no bundle carries.
	if files, err := r.lookup("grep", "-lE", `^[^#]*filter=lfs`, commit, "--", ":(glob)**/.gitattributes"); err != nil || files != "" {
		return Origin{}, cmp.Or[error](err, fault.New(fault.Setup, "the repository uses Git LFS, whose files cannot travel to a worker", "remove [workers] launcher"))
	}
	config, err := r.portableConfig()
	if err != nil {
		return Origin{}, err
	}
	excludes, err := r.lookup("config", "--type=path", "core.excludesFile")
	if err != nil {
		return Origin{}, err
	}
	excludes = cmp.Or(excludes, filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", "ignore"))
	if !filepath.IsAbs(excludes) {
		excludes = filepath.Join(r.Root, excludes)
	}
	files := map[string]string{originConfig: config, "info/exclude": textOf(excludes) + "\n"}
	for _, name := range []string{"info/exclude", "info/attributes", "shallow"} {
		files[name] += textOf(filepath.Join(r.CommonDir, name))
	}
	host, _ := os.Hostname() // without one, the path alone tells it apart
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{host, r.CommonDir, r.objectFormat, files["shallow"]}))
	tags, err := r.refsUnder("refs/tags")
	return Origin{ID: fmt.Sprintf("%x", sum[:6]), Name: filepath.Base(r.Root), Format: r.objectFormat, Files: files, Tags: tags}, err
}

// textOf returns "" for a file that is not there.
func textOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// portableConfig leaves out the settings that describe this machine's disk.
func (r *Repo) portableConfig() (string, error) {
	return r.deriveConfig(func(key string) bool { return strings.HasPrefix(key, "filter.") }, func(config *gitconfig.Config) {
		config.SetOption("core", "", "autocrlf", cmp.Or(r.settings["core.autocrlf"], "false")).
			SetOption("core", "", "eol", cmp.Or(r.settings["core.eol"], "native"))
	})
}

func (r *Repo) refsUnder(prefix string) (map[string]string, error) {
	out, err := r.run(call{args: []string{"for-each-ref", "--format=%(refname) %(objectname)", prefix}})
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = hash
	}
	return refs, err
}
