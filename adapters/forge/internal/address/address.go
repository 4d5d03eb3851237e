// Package address finds the forge, its server and the repository from the settings and a git remote.
package address

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"kelix/loop/config"
	"kelix/loop/fault"
)

// Kind is the software that a forge runs.
type Kind string

// The kinds, as [forge] kind has them.
const (
	Gitea  Kind = "gitea"
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// Address says where requests go, and where they come from.
type Address struct {
	Kind   Kind
	Server *url.URL // for people, with no slash at its end
	Repo   string   // gets the requests
	Source string   // is pushed to; Repo itself unless that is a fork
	// FetchURL is the git address of Repo if Source is a fork.
	FetchURL string
	// IsRemoteServer is true if git's own config names the server, and not only the project's.
	IsRemoteServer bool
}

// IsFork reports whether branches are pushed to another repository than the one that gets the requests.
func (a Address) IsFork() bool { return a.Source != a.Repo }

// IsGitHubCloud reports whether GitHub itself runs the server.
func (a Address) IsGitHubCloud() bool {
	return a.Server.Host == "github.com" || strings.HasSuffix(a.Server.Host, ".ghe.com")
}

// Find takes from the remote's address whatever the settings leave open. Its errors never
// quote that address, which may hold a password.
func Find(settings config.Forge, remoteURL string) (Address, error) {
	r, hasHost := parseRemote(remoteURL)
	a := Address{Server: r.server()}
	switch {
	case settings.URL != "":
		named, err := url.Parse(strings.TrimRight(settings.URL, "/"))
		if err != nil {
			return Address{}, fault.New(fault.Setup, "[forge] url is no address", `write it as in "https://git.example.com"`)
		}
		named.Host = usualName(named.Host)
		a.Server = named
	case !hasHost:
		return Address{}, fault.New(fault.Setup, "the remote's address names no server", "set [forge] url and [forge] repo")
	case r.isAlias():
		return Address{}, fault.New(fault.Setup, "the remote's host "+r.host+" looks like a short name from the config of SSH or git", `set [forge] url, as in "https://git.example.com"`)
	}
	if a.Kind = cmp.Or(Kind(settings.Kind), kindOf(a.Server.Hostname())); a.Kind == "" {
		return Address{}, fault.New(fault.Setup, "the name "+a.Server.Hostname()+" does not say which kind of forge it is", `set [forge] kind to "gitea", "github" or "gitlab"`)
	}
	subPath, source := a.splitPath(r)
	if settings.URL == "" && subPath != "" {
		a.Server.Path = "/" + subPath
	}
	a.Repo = cmp.Or(strings.TrimSuffix(settings.Repo, ".git"), source)
	if a.Repo == "" {
		return Address{}, fault.New(fault.Setup, "the remote's address names no repository", `set [forge] repo, as in "owner/name"`)
	}
	if !a.isRepository(strings.Split(a.Repo, "/")) {
		return Address{}, fault.New(fault.Setup, fmt.Sprintf("%q is no repository's path on this kind of forge", a.Repo), `set [forge] repo or --repo, as in "owner/name"`)
	}
	a.Source, a.IsRemoteServer = a.Repo, hasHost && a.isOn(r)
	if source != "" && !strings.EqualFold(source, a.Repo) {
		a.Source, a.FetchURL = source, a.Server.String()+"/"+a.Repo+".git"
		if r.isAlias() || r.server().Hostname() == a.Server.Hostname() {
			a.FetchURL = r.withPath(strings.TrimPrefix(subPath+"/"+a.Repo, "/"))
		}
	}
	return a, nil
}

// KindOf returns the kind that a remote's address gives away, or "".
func KindOf(remoteURL string) Kind {
	r, _ := parseRemote(remoteURL)
	return kindOf(r.server().Hostname())
}

func kindOf(host string) Kind {
	switch {
	case strings.Contains(host, "github"), strings.HasSuffix(host, ".ghe.com"):
		return GitHub
	case strings.Contains(host, "gitlab"):
		return GitLab
	case strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"), host == "codeberg.org":
		return Gitea
	}
	return ""
}

// splitPath returns the folder in which the server is, and the repository. Both are "" if the
// path is none of a forge. On GitLab only [forge] url can tell such a folder from a group.
func (a Address) splitPath(r remote) (subPath, repo string) {
	parts, skip := strings.Split(r.path, "/"), 0
	switch folder := strings.Trim(a.Server.Path, "/"); {
	case r.isWeb() && a.Kind != GitLab:
		skip = max(len(parts)-2, 0)
	case r.isWeb() && folder != "" && strings.HasPrefix(r.path, folder+"/"):
		skip = strings.Count(folder, "/") + 1
	}
	if r.host == "" || !a.isRepository(parts[skip:]) {
		return "", ""
	}
	return strings.Join(parts[:skip], "/"), strings.Join(parts[skip:], "/")
}

func (a Address) isRepository(parts []string) bool {
	isOdd := func(part string) bool {
		return strings.Trim(part, ".") == "" || strings.ContainsAny(part, ":@?#%~ \t\n")
	}
	return (len(parts) == 2 || len(parts) > 2 && a.Kind == GitLab) && !slices.ContainsFunc(parts, isOdd)
}

func (a Address) isOn(r remote) bool {
	server := r.server()
	if r.isWeb() {
		return server.Host == a.Server.Host && (a.Server.Scheme == "https" || r.scheme == "http")
	}
	return server.Hostname() == a.Server.Hostname() && a.Server.Scheme == "https"
}
