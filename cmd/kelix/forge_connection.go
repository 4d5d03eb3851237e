package main

import (
	"kelix/adapters/forge"
	"kelix/adapters/git"
	"kelix/adapters/proc"
	"kelix/loop/config"
	"kelix/loop/project"
)

// connectForge finds the forge by the config and the remote's address.
func connectForge(repo *git.Repo, c config.Config) (project.Connection, error) {
	found, err := openForge(repo, c)
	return project.Connection{Forge: found.Forge, Token: found.Token, FetchURL: found.FetchURL}, err
}

// openForge also keeps the token from all agents and checks that start after it.
func openForge(repo *git.Repo, c config.Config) (forge.Connection, error) {
	_, address, err := repo.PushTarget(c.SharedRemote(), "")
	if err != nil {
		return forge.Connection{}, err
	}
	found, err := forge.Open(c.Forge, address)
	if err != nil {
		return found, err
	}
	return found, proc.Withhold(found.Token)
}
