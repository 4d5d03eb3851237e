package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/scaffold"
	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/planning"
)

// commandList is a flag that may be repeated. The library's own would split a command at its commas.
type commandList []string

func (l *commandList) Set(command string) error {
	*l = append(*l, command)
	return nil
}

func (l *commandList) String() string { return strings.Join(*l, "; ") }

func proveCommand() *cli.Command {
	var checks commandList
	return &cli.Command{
		Name:  "prove",
		Usage: "find out whether tests show a branch's change",
		Description: describe("Asks of the commits since the base whether a test needs them, whether the tests notice\nmutants, and whether old tests still pass. It works in any repository, calls no agent,\nand changes no file or ref. Exits 0 if the change is proved, else 3.\n\nWith --request it judges the merge of HEAD into the base, and shows the gate too. It then\nexits 3 only for source that is neither proved nor excused, or a closed phase that would reopen.",
			"kelix prove", "kelix prove --base origin/main --check 'go test ./...' --json", "kelix prove --request --base origin/main"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "judge what HEAD has changed since it left `REF`; by default, the main branch"},
			&cli.GenericFlag{Name: "check", Value: &checks, Usage: "run `COMMAND` in place of the base's checks; may be repeated"},
			boolFlag("request", "judge HEAD as a pull request, with its excuses and the closed phases; for CI"),
			boolFlag("json", "print the evidence as JSON"),
		},
		Action: func(c *cli.Context) error { return runProve(c, checks) },
	}
}

func runProve(c *cli.Context, checks []string) error {
	switch {
	case c.NArg() > 0:
		return misuse(c, "prove takes no arguments; name the base with --base")
	case slices.ContainsFunc(checks, func(check string) bool { return strings.TrimSpace(check) == "" }):
		return misuse(c, "--check has no command")
	}
	p, request, tip, err := changeToProve(c)
	if err != nil {
		return err
	}
	hideNotifySecrets(p)
	if len(checks) > 0 {
		request.Config.Verify.Commands = checks
	}
	if c.Bool("request") {
		return judgeRequest(c, p, request, tip)
	}
	if len(request.Config.Verify.Commands) == 0 {
		return noChecks(p)
	}
	proven, err := whileProving(func(report func(event.Event)) (loop.Proven, error) {
		return loop.Prove(interruptible(), p, request, report)
	})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(proven.Proof)
	} else {
		stdout.Proven(proven)
	}
	if err == nil && proven.Grade != planning.Proved {
		return exitNeedsOwner
	}
	return err
}

func noChecks(p *project.Project) error {
	return fault.New(fault.Setup, "no checks were found among the committed files of "+repoOf(p).Root,
		"name the command that runs the tests, as in --check 'make test', or go to the folder of the project")
}

// whileProving shows the progress of a judgement.
func whileProving[T any](judge func(report func(event.Event)) (T, error)) (T, error) {
	progress := stderr.Progress()
	result, err := judge(func(e event.Event) { progress.Show(time.Now(), e) })
	progress.Close()
	if _, interrupted := errors.AsType[interrupt](err); interrupted {
		stderr.Fault(&fault.Error{Cause: "interrupted before the change was judged"})
		return result, codeOf(err)
	}
	return result, err
}

func repoOf(p *project.Project) *git.Repo {
	repo, _ := p.Repo.(*git.Repo) // openWith gives it no other kind
	return repo
}

func openToProve(location git.Location) (*project.Project, error) {
	records := storeAt(location)
	records.Dir = filepath.Join(records.Dir, "prove") // with a lock of its own, since a loop may be at work
	return openWith(location, records, project.Target{Here: true})
}

// changeToProve takes the settings from the base, so that a change cannot choose its own checks.
func changeToProve(c *cli.Context) (p *project.Project, request loop.Proving, tip string, err error) {
	location, err := locateOn(c, "")
	if err == nil {
		p, err = openToProve(location)
	}
	if err != nil {
		return nil, request, "", err
	}
	if c.Bool("request") && p.Repo.Shallow() {
		return nil, request, "", fault.New(fault.Setup, "this is a shallow clone, and a request is judged by the whole history",
			"set fetch-depth: 0 on the checkout step, or GIT_DEPTH: 0 on GitLab, or run git fetch --unshallow")
	}
	base, tip, request, err := commitsToProve(p, c.String("base"))
	if err != nil {
		return nil, request, "", err
	}
	if p, err = narrowToProject(p, folder(c), tip, request); err != nil {
		return nil, request, "", err
	}
	if request.Config, err = p.ConfigIn(tip); err != nil {
		return nil, request, "", err
	}
	if problems := planning.Errors(request.Config.Problems); len(problems) > 0 {
		problems[0].Cause += ", on " + base
		return nil, request, "", fault.From(fault.Setup, problems[0])
	}
	if own, _ := p.ReadConfig(""); !request.Config.Sandbox.IsOn() { // any sandbox is narrower than none
		request.Config.Sandbox = own.Sandbox
	}
	request.Config.Sandbox.IsForGuest = true
	addDetectedChecks(repoOf(p), &request)
	return p, request, tip, nil
}

// narrowToProject opens the project that dir is in: by a plan's folder, which the change may have removed, or else by its manifest.
func narrowToProject(p *project.Project, dir, baseTip string, request loop.Proving) (*project.Project, error) {
	repo := repoOf(p)
	here, err := git.LocateHere(dir)
	if err != nil {
		return nil, err
	}
	root := strings.TrimPrefix(here.Prefix, repo.Prefix)
	for root != "" && !repo.FilesIn(baseTip, root).Has(planning.Folder) {
		root, _ = path.Split(strings.TrimSuffix(root, "/"))
	}
	if _, err := os.Lstat(filepath.Join(repo.Root, planning.Folder)); err != nil && !repo.FilesIn(baseTip, root).Has(planning.Folder) {
		root = scaffold.ProjectRoot(here.Prefix, func(dir string) []scaffold.Files {
			return []scaffold.Files{repo.FilesIn(request.Base, dir), repo.FilesIn(request.Head, dir)}
		})
	}
	if root == "" {
		return p, nil
	}
	location, err := git.LocateHere(filepath.Join(repo.Root, root))
	if err != nil {
		return nil, err
	}
	stderr.Say("The checks run in %s", location.Prefix)
	return openToProve(location)
}

// addDetectedChecks looks at the change's own files only if it brings the project's first checks.
func addDetectedChecks(repo *git.Repo, request *loop.Proving) {
	verify := &request.Config.Verify
	for _, commit := range []string{request.Base, request.Head} {
		if len(verify.Commands) > 0 {
			return
		}
		detected := scaffold.DetectIn(repo.FilesIn(commit, ""))
		if verify.Commands = detected.Commands; len(verify.Setup) == 0 {
			verify.Setup = detected.Setup
		}
	}
}

func commitsToProve(p *project.Project, given string) (base, tip string, request loop.Proving, err error) {
	if request.Head, err = p.Repo.Tip("HEAD"); err != nil || request.Head == "" {
		return "", "", request, cmp.Or[error](err, fault.New(fault.Setup, "the checkout has no commit yet", "commit the change first"))
	}
	if base, tip, err = findBase(p, given); err != nil {
		return "", "", request, err
	}
	if request.Base, err = p.Repo.MergeBase(tip, request.Head); err != nil || request.Base == "" {
		hint := "name the branch that this one was started from"
		if p.Repo.Shallow() {
			hint = "this is a shallow clone; run git fetch --unshallow"
		}
		return "", "", request, cmp.Or[error](err, fault.New(fault.Setup, "HEAD and "+base+" have no commit in common", hint))
	}
	if request.Base == request.Head {
		stderr.Say("HEAD has no commit that %s lacks, and uncommitted work is not looked at.", base)
	}
	return base, tip, request, nil
}

func findBase(p *project.Project, given string) (name, commit string, err error) {
	// A clone in CI often has the base only as origin's branch.
	orOnOrigin := func(name string) []string {
		if repoOf(p).CheckName(name) != nil { // HEAD~1 must not become origin/HEAD~1
			return []string{name}
		}
		return []string{name, "origin/" + name}
	}
	names := []string{"origin/HEAD", "main", "master", "origin/main", "origin/master"}
	if given != "" {
		names = orOnOrigin(given)
	} else if settings, _ := p.ReadConfig(""); settings.Git.Base != "" { // only a name is taken from it
		names = append(orOnOrigin(settings.Git.Base), names[1:]...)
	}
	for _, name := range names {
		if commit, err = repoOf(p).Resolve(name); err == nil && commit != "" {
			return name, commit, nil
		}
	}
	if given == "" {
		return "", "", fault.New(fault.Setup, "there is no branch main or master to compare with", "name the base with --base")
	}
	return "", "", fault.New(fault.Setup, fmt.Sprintf("there is no commit %q", given), "give --base a branch, a tag or a commit that this clone has; CI may have to fetch it first")
}
