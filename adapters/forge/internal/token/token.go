// Package token finds the token for a forge.
//
// A project's config can name any server, and anyone who can change a file can change that. So
// a token that was not set for kelix goes only to a server that it is meant for.
package token

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/proc"
	"kelix/loop/fault"
)

// Token is a token, and where it came from.
type Token struct{ Value, Source string }

// usual is a group of variables in which a forge's own tools look for a token.
type usual struct {
	kind  address.Kind
	names []string
	// hostNames are the variables that say which server the token is for.
	hostNames []string
	// isFor says that if none of them is set.
	isFor func(address.Address) bool
}

func isRemoteServer(a address.Address) bool { return a.IsRemoteServer }

func isGitHubCloud(a address.Address) bool {
	return a.Server.Scheme == "https" && (a.Server.Host == "github.com" || a.IsGitHubCloud() && a.IsRemoteServer)
}

func gitLabVariables() usual {
	return usual{address.GitLab, []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"}, []string{"GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL"}, func(a address.Address) bool {
		return a.IsRemoteServer || a.Server.String() == "https://gitlab.com"
	}}
}

func usualVariables() []usual {
	return []usual{
		{address.GitHub, []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, []string{"GH_HOST"}, func(a address.Address) bool { return a.IsRemoteServer && !a.IsGitHubCloud() }},
		{address.GitHub, []string{"GH_TOKEN", "GITHUB_TOKEN"}, []string{"GITHUB_SERVER_URL"}, isGitHubCloud},
		gitLabVariables(),
		{address.Gitea, []string{"GITEA_TOKEN", "GITEA_SERVER_TOKEN", "FORGEJO_TOKEN"}, []string{"GITEA_SERVER_URL"}, isRemoteServer},
	}
}

func (u usual) isMeantFor(a address.Address) bool {
	for _, name := range u.hostNames {
		if host := os.Getenv(name); host != "" {
			if !strings.Contains(host, "://") {
				host = "https://" + host
			}
			named, err := url.Parse(host)
			// An Enterprise token is never one for github.com, whatever GH_HOST says.
			return err == nil && strings.EqualFold(named.Host, a.Server.Host) && (a.Server.Scheme == "https" || named.Scheme == "http" || a.IsRemoteServer) &&
				(name != "GH_HOST" || !a.IsGitHubCloud())
		}
	}
	return u.isFor(a)
}

// Find returns the token for a server.
func Find(a address.Address) (Token, error) {
	names, passedOver := []string{proc.ForgeTokenVariable}, ""
	for _, u := range usualVariables() {
		if u.kind == a.Kind && u.isMeantFor(a) {
			names = append(names, u.names...)
		} else if i := slices.IndexFunc(u.names, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 && u.kind == a.Kind {
			passedOver = "; " + u.names[i] + " may be meant for another server, so it is not sent there"
		}
	}
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); isToken(value) {
			return Token{value, name}, nil
		} else if value != "" {
			return Token{}, fault.New(fault.Setup, name+" has a character that no token has", "put only the token in it, with no quotes and no word before it")
		}
	}
	if found := askProgram(a); isToken(found.Value) {
		return found, nil
	}
	hint := "set " + strings.Join(names[:min(len(names), 2)], " or ")
	if program := map[address.Kind]string{address.GitHub: "gh", address.GitLab: "glab"}[a.Kind]; program != "" && mayAsk(a) {
		hint += ", or run " + program + " auth login --hostname " + a.Server.Host
	}
	return Token{}, fault.New(fault.Setup, "there is no token for "+a.Server.Host+passedOver, hint)
}

func isToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"':`, r) })
}

// mayAsk knows that gh keeps each login to its host, while glab has one for any host that has none.
func mayAsk(a address.Address) bool {
	return a.Kind == address.GitHub && (a.Server.Scheme == "https" || a.IsRemoteServer) ||
		a.Kind == address.GitLab && (a.IsRemoteServer || gitLabVariables().isMeantFor(a))
}

// askProgram returns the login of gh or glab. One that is missing or fails has none.
func askProgram(a address.Address) Token {
	if !mayAsk(a) {
		return Token{}
	}
	tool := proc.Tool{Dir: "/", Timeout: 30 * time.Second, Env: []string{"GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false", "OAUTH_TOKEN="}}
	// Either program would answer with one of these, for any host.
	for _, u := range usualVariables() {
		for _, name := range u.names {
			tool.Env = append(tool.Env, name+"=")
		}
	}
	prefix := ""
	if tool.Args = []string{"gh", "auth", "token", "--hostname", a.Server.Host}; a.Kind == address.GitLab {
		// A login through the browser expires within hours, and this command renews it.
		tool.Args, tool.Stdin, prefix = []string{"glab", "auth", "git-credential", "get"}, "protocol=https\nhost="+a.Server.Host+"\n\n", "password="
	}
	var value string
	if out, err := proc.Capture(tool); err == nil && out.Code == 0 {
		for line := range strings.Lines(out.Stdout) {
			if found, ok := strings.CutPrefix(line, prefix); ok {
				value = cmp.Or(value, strings.TrimSpace(found))
			}
		}
	}
	return Token{value, "the login of " + tool.Args[0]}
}
