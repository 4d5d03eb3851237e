package git

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"kelix/markdown/lazy"
	"kelix/planning"
)

// inheritedSettings matches the owner's settings that decide how files read.
var inheritedSettings = lazy.Regexp(`^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|attributesfile)|filter\..+)$`)

// CloneFiles returns the files of a .git folder like that of git clone
// --shared: on the branch at a commit, borrowing the owner's objects, with
// their identity and tags, and with no remote, hook or stash. Writing these
// anew for each attempt is cheap, and leaves nothing of the last agent's doings.
func (r *Repo) CloneFiles(branch, commit string) (map[string]string, error) {
	config, err := r.cloneConfig()
	if err != nil {
		return nil, err
	}
	tags, err := r.runOnce(call{args: []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}})
	if err != nil {
		return nil, err
	}
	files := map[string]string{
		head:                      "ref: " + heads + branch + "\n",
		"config":                  config,
		"packed-refs":             commit + " " + heads + branch + "\n" + tags,
		"refs/":                   "",
		"objects/info/alternates": r.Objects() + "\n",
		"info/exclude":            "\n/" + globEscaper.Replace(r.fromTop(planning.Folder)) + "/*\n", // the star lets a .gitignore there overrule it
	}
	for _, name := range []string{"info/exclude", "info/attributes", "shallow"} {
		if data, err := os.ReadFile(filepath.Join(r.CommonDir, name)); err == nil {
			files[name] = string(data) + files[name]
		}
	}
	return files, nil
}

func (r *Repo) cloneConfig() (string, error) {
	return r.deriveConfig(inheritedSettings().MatchString, func(config *gitconfig.Config) {
		config.SetOption("commit", "", "gpgsign", "false").
			SetOption("gc", "", "auto", "0").
			SetOption("lfs", "", "storage", filepath.Join(r.CommonDir, "lfs")).
			SetOption("core", "", "repositoryformatversion", "0")
		if r.objectFormat != "sha1" {
			config.SetOption("core", "", "repositoryformatversion", "1").SetOption("extensions", "", "objectformat", r.objectFormat)
		}
	})
}

// deriveConfig writes the config of a repository that stands in for the owner's:
// their identity, those of their settings that it inherits, and its own.
func (r *Repo) deriveConfig(inherits func(key string) bool, own func(*gitconfig.Config)) (string, error) {
	name, email, err := r.identity()
	if err != nil {
		return "", err
	}
	config := gitconfig.New().SetOption("user", "", "name", name).SetOption("user", "", "email", email).SetOption("core", "", "bare", "false")
	own(config)
	for _, key := range slices.Sorted(maps.Keys(r.settings)) {
		if inherits(key) {
			first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
			config.SetOption(key[:first], strings.TrimPrefix(key[first:last], "."), key[last+1:], r.settings[key])
		}
	}
	var text bytes.Buffer
	err = gitconfig.NewEncoder(&text).Encode(config)
	return text.String(), err
}
