package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"kelix/adapters/proc"
	"kelix/loop/site"
)

// landlockArgument is kelix's first argument when it is to confine itself and become a command. There follow
// the folder, the rules, each a letter and a path, then "--" and the command.
const landlockArgument = "--in-landlock"

// The letters of the rules.
const readRule, writeRule, loopbackRule = "r", "w", "l"

func init() {
	if len(os.Args) > 2 && os.Args[1] == landlockArgument {
		end := slices.Index(os.Args, "--")
		fmt.Fprintln(os.Stderr, "kelix: the sandbox cannot start the command:", becomeInLandlock(os.Args[2], os.Args[3:end], os.Args[end+1:]))
		os.Exit(126)
	}
}

func landlockMechanism() mechanism {
	version, _ := ll.LandlockGetABIVersion() // it is 0 without Landlock
	m := mechanism{name: "Landlock", command: landlockCommand, quickly: fromRestrictedThread, gaps: landlockGaps(version)}
	if version < 2 { // the first forbids moving a file to another folder, which most builds do
		m.absent = "needs Linux 5.19 or later, with Landlock enabled"
	}
	return m
}

// fromRestrictedThread needs no further process, but cannot cut the network.
func fromRestrictedThread(supervisor *proc.Supervisor, p policy) runner {
	if p.isOffline {
		return nil
	}
	return func(ctx context.Context, command site.Command) (site.Exit, error) {
		return supervisor.RunRestricted(ctx, command, func() error { return restrictThread(landlockRules(p)) })
	}
}

func landlockGaps(version int) []string {
	gaps := []string{"see the names and command lines of your processes", "change the modes and times of your files", "use your terminals and /dev/shm"}
	for _, gap := range []struct {
		closedIn int
		what     string
	}{{3, "empty your files"}, {6, "signal your processes, and connect to abstract sockets"}, {9, "connect to your Unix sockets, such as an ssh agent's, Docker's or systemd's, and through them leave the sandbox"}} {
		if version < gap.closedIn {
			gaps = append(gaps, gap.what)
		}
	}
	return gaps
}

func landlockRules(p policy) []string {
	rules := []string{readRule + "/proc"}
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"} {
		rules = append(rules, writeRule+"/dev/"+device)
	}
	for _, path := range p.paths() {
		if a := p.rules[path]; a == writable {
			rules = append(rules, writeRule+path)
		} else if a == readable {
			for _, part := range p.withoutHidden(path) { // its rules can only allow
				rules = append(rules, readRule+part)
			}
		}
	}
	return rules
}

func landlockCommand(p policy, dir string, args []string) []string {
	self, _ := os.Executable() // starting it then fails
	command := append([]string{self, landlockArgument, dir}, landlockRules(p)...)
	// Landlock knows ports but not addresses, so it takes a network namespace to leave a check its own loopback.
	if p.isOffline {
		unshare := []string{"unshare", "--net"}
		if os.Geteuid() != 0 {
			unshare = append(unshare, "--map-current-user", "--keep-caps")
		}
		command = slices.Concat(unshare, command, []string{loopbackRule})
	}
	return slices.Concat(command, []string{"--"}, args)
}

// becomeInLandlock returns only if it fails. It runs while packages are initialised, when Go keeps to one thread.
func becomeInLandlock(dir string, rules, args []string) error {
	if err := cmp.Or(os.Chdir(dir), os.Setenv("PWD", dir), restrictThread(rules)); err != nil {
		return err
	}
	return syscall.Exec(args[0], args, os.Environ())
}

// restrictThread takes the calling thread's rights, and so those of any program that it starts.
func restrictThread(given []string) error {
	var rules []landlock.Rule
	for _, rule := range given {
		if rule == loopbackRule {
			if err := enableLoopback(); err != nil {
				return fmt.Errorf("enabling loopback: %w", err)
			}
		} else if info, err := os.Stat(rule[1:]); err == nil {
			rules = append(rules, landlockRule(rule[1:], info.IsDir(), rule[:1] == writeRule))
		}
	}
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS, Scoped: landlock.V9.Scoped}
	ruleset, _, err := config.BestEffort().NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	// With no new privileges, not even root gets its capabilities back from starting a program.
	return cmp.Or(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, 0), unix.Close(ruleset),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]))
}

func landlockRule(path string, isFolder, isWritable bool) landlock.Rule {
	rule := landlock.ROFiles(path)
	switch {
	case isFolder && isWritable:
		rule = landlock.RWDirs(path).WithRefer()
	case isFolder:
		rule = landlock.RODirs(path)
	case isWritable:
		rule = landlock.RWFiles(path)
	}
	return rule.WithIoctlDev().WithResolveUnix()
}

func enableLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, _ := unix.NewIfreq("lo") // it fails only for a long name
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
