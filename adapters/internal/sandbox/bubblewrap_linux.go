package sandbox

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"kelix/adapters/internal/firstprocess"
	"kelix/adapters/proc"
	"kelix/loop/site"
)

func bubblewrap() mechanism {
	m := mechanism{name: "bubblewrap", ownTemp: "/tmp"}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		m.absent = "is not on PATH"
	}
	m.command = func(p policy, dir string, args []string) []string {
		return slices.Concat([]string{program}, bubblewrapFlags(p), []string{"--chdir", dir, "--"}, args)
	}
	m.quickly = func(supervisor *proc.Supervisor, p policy) runner {
		// An upgrade may have removed this program's file, or put one there that takes other messages.
		if running, _ := os.Readlink("/proc/self/exe"); running != p.host.kelix {
			return nil
		}
		p.allow(p.host.kelix, readable)
		launcher := slices.Concat([]string{program, "--as-pid-1"}, bubblewrapFlags(p), []string{"--", p.host.kelix}, firstprocess.Arguments("/dev", "/tmp"))
		return func(ctx context.Context, command site.Command) (site.Exit, error) {
			return supervisor.RunInNamespace(ctx, command, launcher, p.paths())
		}
	}
	return m
}

// bubblewrapFlags builds a file system of only what the policy allows. It leaves out --die-with-parent,
// which would kill at once what kelix has only asked to stop.
func bubblewrapFlags(p policy) []string {
	flags := []string{"--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"}
	if p.isOffline {
		flags = append(flags, "--unshare-net")
	}
	var readOnly []string
	if a := p.rules["/"]; a == hidden {
		readOnly = []string{"--remount-ro", "/"}
	} else {
		flags = append(flags, bindFlag("/", a), "/", "/")
	}
	flags = append(flags, "--proc", "/proc", "--dev", "/dev")
	hasOwnTemp := p.accessTo("/tmp") == hidden
	if hasOwnTemp {
		flags = append(flags, "--tmpfs", "/tmp")
	}
	for _, path := range p.paths() {
		switch a, above := p.rules[path], p.ruleOver(filepath.Dir(path)); {
		case path == "/" || path == p.temp && hasOwnTemp || contains("/proc", path):
		case a != hidden:
			flags = append(flags, bindFlag(path, a), path, path)
		case p.rules[above] != hidden || above == "/" && contains("/tmp", filepath.Dir(path)):
			// Under /tmp, a write would otherwise seem to succeed.
			flags, readOnly = append(flags, "--tmpfs", path), append(readOnly, "--remount-ro", path)
		}
	}
	for _, link := range slices.Sorted(maps.Keys(p.links)) {
		if p.accessTo(link) == hidden && !contains("/proc", link) && !contains("/dev", link) && link != "/tmp" {
			flags = append(flags, "--symlink", p.links[link], link)
		}
	}
	return append(flags, readOnly...)
}

func bindFlag(path string, a access) string {
	switch {
	case a == readable:
		return "--ro-bind-try"
	case contains("/dev", path):
		return "--dev-bind-try"
	}
	return "--bind-try"
}
