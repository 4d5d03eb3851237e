package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kelix/loop/overview"
)

// scratch is a project for the tests that a story cannot tell.
type scratch struct {
	tb       testing.TB
	dir, out string
	env      []string
}

func newScratch(tb testing.TB, tools ...string) scratch {
	out, env := sandbox(tb, tools...)
	return scratch{tb: tb, dir: filepath.Join(out, "repo"), out: out, env: env}
}

func (s scratch) write(name, text string) { writeFile(s.tb, filepath.Join(s.dir, name), text) }

func (s scratch) read(name string) string {
	s.tb.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	must(s.tb, err)
	return string(data)
}

// start commits the project, with the agent and the defaults for what it lacks.
func (s scratch) start(agent string) {
	s.write("../agent", agent)
	writeDefaultFiles(s.tb, s.dir, s.out)
	s.run(0, "sh", "-c", initScript)
}

// useBinary replaces the test binary, which the race detector makes large and slow.
func (s scratch) useBinary() {
	binary := filepath.Join(s.out, "bin", "kelix")
	must(s.tb, os.Remove(binary))
	build := exec.Command("go", "build", "-o", binary, ".")
	if out, err := build.CombinedOutput(); err != nil {
		s.tb.Fatalf("%v\n%s", err, out)
	}
}

func (s scratch) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.out, "bin", args[0]), args[1:]...)
	if cmd.Dir, cmd.Env = s.dir, s.env; slices.Contains(s.env, asNobody) {
		s.runAsNobody(cmd)
	}
	return cmd
}

// asNobody, in a project's environment, has root run its commands as an ordinary user.
const asNobody = "LOGNAME=nobody"

// runAsNobody also gives that user all that the test has written.
func (s scratch) runAsNobody(cmd *exec.Cmd) {
	const nobody = 65534
	_ = filepath.WalkDir(s.out, func(path string, _ fs.DirEntry, _ error) error { // a run may be removing files
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) == nil && stat.Uid != nobody && (stat.Nlink == 1 || stat.Mode&syscall.S_IFMT == syscall.S_IFDIR) { // a hard link is also the machine's file
			_ = os.Lchown(path, nobody, nobody)
		}
		return nil
	})
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

// run returns all that a command printed; it must exit with the code.
func (s scratch) run(code int, args ...string) string {
	s.tb.Helper()
	cmd := s.command(args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != code {
		s.tb.Fatalf("%v: %v, want exit %d\n%s", args, err, code, out)
	}
	return string(out)
}

func (s scratch) status(flags ...string) (status overview.Status) {
	s.tb.Helper()
	must(s.tb, json.Unmarshal([]byte(s.run(0, append([]string{"kelix", "status", "--json"}, flags...)...)), &status))
	return status
}

func (s scratch) requireClean() {
	s.tb.Helper()
	if changes := s.run(0, "git", "status", "--porcelain"); changes != "" {
		s.tb.Errorf("the checkout is not clean:\n%s%s", changes, s.run(0, "git", "diff"))
	}
}

func requireText(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
