package address

import (
	"net/url"
	"slices"
	"strings"
)

// remote is a git address that names a host.
type remote struct {
	scheme string // "" for the form user@host:path
	user   string
	host   string // with its port
	path   string // with no slash at either end, and no .git
}

// parseRemote returns false for a local path, and for what only a remote helper of git understands.
func parseRemote(text string) (remote, bool) {
	var r remote
	if strings.Contains(text, "://") {
		parsed, err := url.Parse(text)
		if err != nil || !slices.Contains([]string{"https", "http", "ssh", "git+ssh", "ssh+git", "git"}, parsed.Scheme) {
			return remote{}, false
		}
		r = remote{scheme: parsed.Scheme, user: parsed.User.Username(), host: parsed.Host, path: parsed.Path}
	} else {
		separator := ":"
		if strings.Contains(text, "]:") {
			separator = "]:"
		}
		before, path, isSplit := strings.Cut(text, separator)
		if !isSplit || strings.Contains(before, "/") || strings.HasPrefix(path, ":") {
			return remote{}, false
		}
		at := strings.LastIndex(before, "@")
		r = remote{user: before[:max(at, 0)], host: before[at+1:] + strings.TrimSuffix(separator, ":"), path: path}
	}
	r.host, r.path = strings.ToLower(r.host), strings.Trim(strings.TrimSuffix(strings.TrimRight(r.path, "/"), ".git"), "/")
	parsed, err := url.Parse("https://" + r.host)
	return r, err == nil && parsed.Host == r.host && parsed.Hostname() != ""
}

func (r remote) isWeb() bool { return r.scheme == "https" || r.scheme == "http" }

// server returns the web server on the remote's host.
func (r remote) server() *url.URL {
	if r.isWeb() {
		return &url.URL{Scheme: r.scheme, Host: usualName(r.host)}
	}
	port := (&url.URL{Host: r.host}).Port()
	return &url.URL{Scheme: "https", Host: usualName(strings.TrimSuffix(r.host, ":"+port))}
}

// usualName knows the other names of the public services, such as those for SSH on port 443.
func usualName(host string) string {
	switch host = strings.ToLower(host); host {
	case "ssh.github.com", "www.github.com", "api.github.com", "github.com:443":
		return "github.com"
	case "altssh.gitlab.com", "www.gitlab.com", "gitlab.com:443":
		return "gitlab.com"
	}
	return host
}

// isAlias reports whether the host looks like a name from SSH's config, such as work or
// github.com-work, which no web server has.
func (r remote) isAlias() bool {
	name := r.server().Hostname()
	dot := strings.LastIndex(name, ".")
	return !r.isWeb() && !strings.Contains(name, ":") && (dot < 0 || strings.ContainsAny(name[dot:], "-_") && !strings.HasPrefix(name[dot:], ".xn--"))
}

// withPath returns the address of another repository on the same host. It has no
// password, since it becomes an argument of git.
func (r remote) withPath(path string) string {
	if r.scheme == "" {
		return strings.TrimPrefix(r.user+"@", "@") + r.host + ":" + path + ".git"
	}
	address := url.URL{Scheme: r.scheme, Host: r.host, Path: "/" + path + ".git"}
	if r.user != "" {
		address.User = url.User(r.user)
	}
	return address.String()
}
