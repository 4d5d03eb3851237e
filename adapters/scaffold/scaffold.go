// Package scaffold starts a project: it detects the checks, and writes the
// first config and backlog.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"kelix/internal/testrunner"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/planning"
)

//go:embed templates
var templates embed.FS

// Settings are what goes into the first config.
type Settings struct {
	Adapter string // "" if no agent was found
	Checks
	Runners []string // the test runners behind the checks
}

// Runners names the known test runners that a project's checks seem to start. It runs nothing.
func Runners(root string, checks []string) []string {
	return testrunner.Recognise(os.DirFS(root), checks)
}

// ProofLevel requires proof only where kelix can tell one test from another.
func (s Settings) ProofLevel() config.ProofLevel {
	if len(s.Runners) == 0 {
		return config.ProofReport
	}
	return config.ProofRequire
}

// Write creates the files that the project lacks, and returns their paths. It
// overwrites nothing.
func Write(dir string, settings Settings) (created []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := root.MkdirAll(planning.Folder, 0o777); err != nil {
		return nil, fault.New(fault.Setup, "cannot make the folder "+planning.Folder+": "+err.Error(), "move away what is in its place, or mend the permissions")
	}
	exists := func(name string) bool {
		_, err := root.Lstat(name)
		return !errors.Is(err, fs.ErrNotExist)
	}
	// Each file is written to the first of its places, if it is in none.
	for _, places := range [][]string{config.Files, {planning.Path(planning.BacklogFile)}} {
		if slices.ContainsFunc(places, exists) {
			continue
		}
		if err := create(root, places[0], settings); err != nil {
			return created, err
		}
		created = append(created, places[0])
	}
	return created, nil
}

func create(root *os.Root, name string, settings Settings) error {
	tmpl, err := template.New(path.Base(name)).Funcs(template.FuncMap{"list": List}).ParseFS(templates, "templates/"+path.Base(name))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := tmpl.Execute(&text, settings); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	return cmp.Or(err, file.Close())
}

// List writes texts as a TOML list.
func List(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
