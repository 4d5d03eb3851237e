package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/schedule"
	"kelix/loop/secret"
)

func envFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "env-file", Usage: "give a run the variables in `FILE`, such as API keys; only you may be able to read it"}
}

// readEnvFile returns the file's absolute path and its variables, or nothing if none is named.
func readEnvFile(location git.Location, named string) (path string, variables []string, err error) {
	if named == "" {
		return "", nil, nil
	}
	if path, err = filepath.Abs(named); err == nil {
		variables, err = schedule.ReadEnvFile(path, location.Top)
	}
	return path, variables, err
}

// useEnvFile gives this process a file's variables, and keeps the secrets among them out of its records.
func useEnvFile(location git.Location, named string) error {
	_, variables, err := readEnvFile(location, named)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if len(variables) > 0 {
		secrets = secret.From(slices.Concat(firstEnvironment, variables))
	}
	return err
}
