// Package forge reaches a code host: Gitea, GitHub or GitLab.
package forge

import (
	"context"
	"strings"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/gitea"
	"kelix/adapters/forge/internal/github"
	"kelix/adapters/forge/internal/gitlab"
	"kelix/adapters/forge/internal/rest"
	"kelix/adapters/forge/internal/token"
	"kelix/internal/forge"
	"kelix/loop/config"
)

type client interface {
	forge.Forge
	CanPush(ctx context.Context) (bool, error)
	KnowsWriters(ctx context.Context) (bool, error)
	TryWrites(ctx context.Context) error
}

// Connection is one repository on a forge.
type Connection struct {
	forge.Forge
	Token string
	Name  string // the owner/name that gets the requests
	// FetchURL is the git address of that repository if the remote is a fork of it, or else "".
	FetchURL string

	client      client
	address     address.Address
	tokenSource string
}

// Open finds the forge and its token, and makes no network call. If no variable holds a
// token, it runs gh or glab to ask for one.
func Open(settings config.Forge, remoteURL string) (Connection, error) {
	a, err := address.Find(settings, remoteURL)
	if err != nil {
		return Connection{}, err
	}
	found, err := token.Find(a)
	if err != nil {
		return Connection{}, err
	}
	c := Connection{Token: found.Value, Name: a.Repo, address: a, tokenSource: found.Source}
	switch api := (rest.Client{Token: found.Value, TokenSource: found.Source}); a.Kind {
	case address.GitHub:
		c.client = github.New(a, api)
	case address.GitLab:
		c.client = gitlab.New(a, api)
	default:
		c.client = gitea.New(a, api)
	}
	// A token may stand in the place of the remote's user.
	c.Forge, c.FetchURL = c.client, strings.Replace(a.FetchURL, "//"+found.Value+"@", "//", 1)
	return c, nil
}

// NameOf returns "GitHub", "GitLab" or "Gitea" for a remote whose address gives that away, or else "".
func NameOf(remoteURL string) string {
	return map[address.Kind]string{address.GitHub: "GitHub", address.GitLab: "GitLab", address.Gitea: "Gitea"}[address.KindOf(remoteURL)]
}
