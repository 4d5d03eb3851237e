package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// confinement is a mechanism of the sandbox, and who uses it.
type confinement struct {
	mechanism string
	asNobody  bool // root runs the test as an ordinary user
}

var confinements = []confinement{{"bubblewrap", false}, {"Landlock", false}, {"bubblewrap", true}, {"Landlock", true}}

func (c confinement) String() string {
	if os.Geteuid() == 0 && !c.asNobody {
		return c.mechanism + "-as-root"
	}
	return c.mechanism + "-as-user"
}

// eachConfinement runs a test with each mechanism, as root and as an ordinary user, as far as the machine allows.
func eachConfinement(t *testing.T, test func(*testing.T, confinement)) {
	t.Parallel()
	for _, c := range confinements {
		if !c.asNobody || os.Geteuid() == 0 {
			t.Run(c.String(), func(t *testing.T) {
				t.Parallel()
				test(t, c)
			})
		}
	}
}

// scratch returns a project whose PATH leads kelix to the mechanism, or skips the test.
func (c confinement) scratch(tb testing.TB, tools ...string) scratch {
	if tools = append(tools, "unshare"); c.mechanism == "bubblewrap" {
		tools = append(tools, "bwrap")
	}
	s := newScratch(tb, tools...)
	must(tb, os.Mkdir(s.dir, 0o777))
	if c.asNobody {
		s.handToNobody()
	}
	if c.mechanism == "bubblewrap" {
		s.skipUnless("bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "/bin/sh", "-c", ":")
	} else if version, _ := ll.LandlockGetABIVersion(); version < 2 {
		tb.Skip("this kernel has no Landlock that kelix can use")
	}
	return s
}

func (s scratch) skipUnless(args ...string) {
	if out, err := s.command(args...).CombinedOutput(); err != nil {
		s.tb.Skipf("%s does not work here: %v\n%s", args[0], err, out)
	}
}

// handToNobody has every command run as that user.
func (s *scratch) handToNobody() {
	tb, out := s.tb, s.out
	binary := filepath.Join(out, "bin", "kelix")
	program, err := os.ReadFile(binary) // it is in a folder of root's
	must(tb, err)
	must(tb, os.Remove(binary))
	syscall.ForkLock.RLock() // a child that inherits the open file would keep it from being run
	err = os.WriteFile(binary, program, 0o755)
	syscall.ForkLock.RUnlock()
	must(tb, err)
	must(tb, os.Chmod(filepath.Dir(out), 0o755))
	s.env = append(s.env, asNobody)
	s.skipUnless("git", "version")
}

// confined is a project whose agent and check are scripts in it. Both may write in $OUT/shared.
type confined struct {
	agent, check string
	agentTable   string // further keys of [agent]
	verifyTable  string
	sandboxTable string // further keys of [sandbox], and further tables
	tasks        int
}

func (c confinement) start(tb testing.TB, project confined, tools ...string) scratch {
	s := c.scratch(tb, tools...)
	s.startConfined(project)
	return s
}

func (s *scratch) startConfined(project confined) {
	s.env = append(s.env, "REPO="+s.dir, "OWNERS_HOME="+s.out+"/home")
	s.write("../home/.ssh/id_made_up", "made-up key\n")
	s.write("../shared/there", "")
	s.write("agent.sh", "work() { "+workingAgent+"; }\n"+project.agent+"\n")
	s.write("check.sh", "set -e\nnever() { if (eval \"$1\"); then echo \"it could: $1\"; exit 1; fi; }\n"+project.check+"\n")
	s.write(".kelix/backlog.md", backlog(1, max(1, project.tasks)))
	s.write(".kelix/kelix.toml", strings.ReplaceAll("[agent]\ncommand = 'sh agent.sh'\n"+project.agentTable+"\n[verify]\ncommands = ['sh check.sh']\n"+project.verifyTable+
		"\n[sandbox]\nmode = 'require'\nwrite = ['$OUT/shared']\n"+project.sandboxTable+"\n", "$OUT", s.out))
	s.start("")
}

// landsAll runs the loop, in which no attempt may fail.
func (s scratch) landsAll(flags ...string) {
	s.tb.Helper()
	printed := s.run(0, append([]string{"kelix", "loop"}, flags...)...)
	for _, task := range s.status().Tasks {
		if task.State != "verified" || task.Attempts > 0 {
			s.tb.Fatalf("%s is %s after %d failed attempts:\n%s", task.ID, task.State, task.Attempts, printed)
		}
	}
}

func (s scratch) requireAbsent(names ...string) {
	s.tb.Helper()
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(s.dir, name)); err == nil {
			s.tb.Errorf("%s was written", name)
		}
	}
}

func (s scratch) requireFile(name, want string) {
	s.tb.Helper()
	if got := s.read(name); got != want {
		s.tb.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (s scratch) writeProgram(name, text string) {
	s.write(name, "#!/bin/sh\n"+text+"\n")
	must(s.tb, os.Chmod(filepath.Join(s.dir, name), 0o755))
}
