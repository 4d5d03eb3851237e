package schedule

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"kelix/adapters/proc"
	"kelix/loop/fault"
	"kelix/markdown/lazy"
)

// Crontab is the text of the user's crontab.
type Crontab string

// noCrontab is how vixie cron and busybox say that the user has no crontab yet.
var noCrontab = lazy.Regexp(`^(crontab: )?(no crontab for .+|can't open '[^/']+': No such file or directory)\s*$`)

// ReadCrontab fails unless it is sure of the whole text, since a write
// replaces all of it.
func ReadCrontab() (Crontab, error) {
	out, err := crontab("-l", "")
	switch {
	case err != nil:
		return "", err
	case out.Code == 0:
		return Crontab(out.Stdout), nil
	case out.Code == 1 && out.Stdout == "" && noCrontab().MatchString(out.Stderr):
		return "", nil
	}
	return "", fault.New(fault.Setup, "crontab -l failed, so your crontab was left as it is",
		"make crontab -l work for this user, or use --systemd or --launchd").With(out.Stderr)
}

// Write makes it the user's crontab.
func (c Crontab) Write() error {
	out, err := crontab("-", string(c))
	if err == nil && out.Code != 0 {
		return fault.New(fault.Setup, "crontab refused the change", "mend what it names, or make the change with crontab -e").With(out.Stderr)
	}
	return err
}

func crontab(arg, stdin string) (proc.Output, error) {
	// The C locale keeps "no crontab for" in English.
	out, err := proc.Capture(proc.Tool{Args: []string{"crontab", arg}, Dir: "/", Env: []string{"LC_ALL=C"}, Stdin: stdin, Timeout: time.Minute})
	if _, missing := errors.AsType[*exec.Error](err); missing {
		return out, fault.New(fault.Setup, "the crontab program is not on PATH", "install cron (the package is cron or cronie), or use --systemd or --launchd")
	}
	if err != nil {
		return out, fmt.Errorf("running crontab: %w", err)
	}
	return out, nil
}

// With returns the crontab with the line as the only one for the repository's
// branch, where the former one stood. An empty line removes that one.
func (c Crontab) With(root, branch, line string) Crontab {
	if line != "" {
		line += "\n"
	}
	var text strings.Builder
	for old := range strings.Lines(string(c)) {
		if found, ok := parseLine(old); ok && found.root == root && found.branch == branch {
			old, line = line, ""
		}
		text.WriteString(old)
	}
	if line != "" && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
		text.WriteString("\n")
	}
	return Crontab(text.String() + line)
}

// Branches returns those of the repository that have a line.
func (c Crontab) Branches(root string) []string {
	var branches []string
	for _, found := range c.entries(root) {
		branches = append(branches, found.branch)
	}
	return branches
}

func (c Crontab) entries(root string) []entry {
	var entries []entry
	for line := range strings.Lines(string(c)) {
		if found, ok := parseLine(line); ok && found.root == root {
			entries = append(entries, found)
		}
	}
	return entries
}

// InstalledPath returns the PATH of the repository's first line in the user's
// crontab. A crontab that cannot be read has none.
func InstalledPath(root string) (path string, found bool) {
	table, err := ReadCrontab()
	if entries := table.entries(root); err == nil && len(entries) > 0 {
		return entries[0].path, true
	}
	return "", false
}

// InstalledEnvFile returns the file of variables that the same line names, or "".
func InstalledEnvFile(root string) string {
	table, err := ReadCrontab()
	if entries := table.entries(root); err == nil && len(entries) > 0 {
		return entries[0].envFile
	}
	return ""
}
