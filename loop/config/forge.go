package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"kelix/planning"
)

// Forge is the [forge] table.
type Forge struct {
	// IsOn is true if the config has the table, even an empty one.
	IsOn            bool
	Kind, URL, Repo string // "" for what the remote's address says
	Requests        string
	Merge           bool
	Label           string
	Trust           []string
}

// The values of [forge] requests.
const (
	requestPerTask   = "task"
	requestPerBranch = "branch"
)

// IsPerTask reports whether each task's work goes into a request of its own.
func (f Forge) IsPerTask() bool { return f.IsOn && f.Requests == requestPerTask }

// SharedRemote returns the git remote through which clones share their work, or "".
func (c Config) SharedRemote() string {
	if c.Forge.IsOn {
		return cmp.Or(c.Git.Remote, "origin")
	}
	return c.Git.Remote
}

// InertSubjectOf is SubjectOf for a forge, which would act on a mention or a reference in a title.
func (g Git) InertSubjectOf(task planning.Task) string {
	task.ID, task.Title = planning.Inert(task.ID), planning.Inert(task.Title)
	return g.SubjectOf(task)
}

func (f *Forge) settings() []setting {
	return []setting{
		optional(&f.Kind, value("kind", &f.Kind, `"gitea", "github" or "gitlab"`, func(s string) bool { return slices.Contains([]string{"", "gitea", "github", "gitlab"}, s) })).
			withDoc("`\"gitea\"`, `\"github\"` or `\"gitlab\"`; by default, from the remote's address. The table, even empty, turns the [forge](forge.md) on"),
		value("url", &f.URL, `the server's address with no password in it, as in "https://git.example.com"`, isServerAddress).withDoc("the server; by default, from the remote's address"),
		value("repo", &f.Repo, `the repository's path, as in "owner/name"`, isRepositoryPath).withDoc("the `owner/name` that gets the requests; by default, from the remote's address"),
		choice("requests", &f.Requests, requestPerTask, requestPerBranch).withDoc("one request for each task, or with `\"branch\"` [one for all work](forge.md#one-request-for-all-work)"),
		flag("merge", &f.Merge).withDoc("[merge](forge.md#merging) a request once its CI is green and the forge's rules allow it"),
		text("label", &f.Label).withDoc("[issues](forge.md#issues) with this label become tasks"),
		value("trust", &f.Trust, `a list of logins, as in ["ada"]`, func(list []string) bool { return !slices.Contains(list, "") }).
			withDoc("logins [whose words count](forge.md#whose-words-count); by default, those who can write to the repository"),
	}
}

func isServerAddress(text string) bool {
	address, err := url.Parse(text)
	return text == "" || err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && address.User == nil && address.RawQuery+address.Fragment == ""
}

func isRepositoryPath(text string) bool {
	parts := strings.Split(text, "/")
	isOdd := func(part string) bool {
		return strings.Trim(part, ".") == "" || strings.ContainsAny(part, ":@?#% \t\n")
	}
	return text == "" || len(parts) >= 2 && !slices.ContainsFunc(parts, isOdd)
}
