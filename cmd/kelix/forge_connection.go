package main

import (
	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/loop/config"
	"kelix/loop/project"
)

// connectForge finds the forge by the config and the remote's address.
func connectForge(repo *git.Repo, c config.Config) (project.Connection, error) {
	found, err := openForge(repo, c)
	return project.Connection{Forge: found.Forge, Token: found.Token, FetchURL: found.FetchURL}, err
}

func openForge(repo *git.Repo, c config.Config) (forge.Connection, error) {
	_, address, err := repo.PushTarget(c.SharedRemote(), "")
	if err != nil {
		return forge.Connection{}, err
	}
	return forge.Open(c.Forge, address)
}
