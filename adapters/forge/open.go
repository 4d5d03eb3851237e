package forge

import (
	"strings"

	"kelix/adapters/forge/internal/address"
	"kelix/adapters/forge/internal/gitea"
	"kelix/adapters/forge/internal/rest"
	"kelix/adapters/forge/internal/token"
	"kelix/internal/forge"
	"kelix/loop/config"
)

// Connection is one repository on a forge.
type Connection struct {
	forge.Forge
	Token string
	Name  string // the owner/name that gets the requests
	// FetchURL is the git address of that repository if the remote is a fork of it, or else "".
	FetchURL string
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
	api := rest.Client{Token: found.Value, TokenSource: found.Source}
	// A token may stand in the place of the remote's user.
	fetchURL := strings.Replace(a.FetchURL, "//"+found.Value+"@", "//", 1)
	return Connection{Forge: gitea.New(a, api), Token: found.Value, Name: a.Repo, FetchURL: fetchURL}, nil
}
