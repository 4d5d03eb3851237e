package main

import (
	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/loop/config"
	"kelix/loop/project"
)

// connect finds the forge by the config and the remote's address.
func connect(repo *git.Repo, c config.Config) (project.Connection, error) {
	_, address, err := repo.PushTarget(c.SharedRemote(), "")
	if err != nil {
		return project.Connection{}, err
	}
	found, err := forge.Open(c.Forge, address)
	return project.Connection{Forge: found.Forge, Token: found.Token, FetchURL: found.FetchURL}, err
}
