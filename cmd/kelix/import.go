package main

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
	"kelix/planning/importer"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "bring over a plan from another tool",
		ArgsUsage: "PATH",
		Description: describe("Adds a plan of GSD, GSD-Lite, Spec Kit, Kiro, OpenSpec, Task Master, Backlog.md, beads,\nRalph or ralphex, or a Markdown checklist, to this project's. PATH is a project, a tool's\nfolder or one of its files, and is never changed. Finished work becomes claimed. A second\nimport adds only what is new, and nothing that you have deleted.",
			"kelix import .planning --dry-run", "kelix import ../shop/prd.json"),
		Flags:  targetFlags(boolFlag("dry-run", "show what would be added, and write nothing")),
		Action: runImport,
	}
}

func runImport(c *cli.Context) error {
	if c.NArg() != 1 || c.Args().First() == "" {
		return misuse(c, "import takes one path")
	}
	location, p, err := locateAndOpen(c)
	if err != nil {
		return err
	}
	found, err := readPlans(c, location.Root, c.Args().First())
	if err != nil {
		return err
	}
	operation := steer.PreviewImport
	if !c.Bool("dry-run") {
		operation = steer.Import
		if err := ensureProject(c, location, p, found); err != nil {
			return err
		}
	}
	result, err := operation(p, found)
	if err == nil {
		stdout.Import(result, c.Bool("dry-run"))
	}
	return err
}

func readPlans(c *cli.Context, root, typed string) (importer.Found, error) {
	name, err := filepath.Abs(pathArgument(c, typed))
	if err != nil {
		return importer.Found{}, err
	}
	// A file of the repository has one name in the plan, whatever links lead to it.
	if resolved, err := filepath.EvalSymlinks(name); err == nil && strings.HasPrefix(resolved+"/", root+"/") {
		name = resolved
	}
	fromTop := func(name string) string { return path.Join(".", name) }
	found, problem := importer.Read(importer.Location{Files: os.DirFS("/"), Root: fromTop(root), Path: fromTop(name), Typed: typed})
	if problem != nil {
		return found, fault.From(fault.Setup, *problem)
	}
	return found, nil
}

// ensureProject starts a project in a checkout that has no plan, unless the
// flags name the branch that has it, or the import would be refused.
func ensureProject(c *cli.Context, location git.Location, p *project.Project, found importer.Found) error {
	for _, file := range []string{planning.BacklogFile, planning.RoadmapFile} {
		if _, err := os.Lstat(filepath.Join(location.Root, planning.Path(file))); !errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	if c.String("base")+c.String("branch") != "" {
		return nil
	}
	if _, err := steer.PreviewImport(p, found); err != nil {
		return err
	}
	_, err := scaffoldProject(location)
	return err
}
