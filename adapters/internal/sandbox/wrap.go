package sandbox

import (
	"context"
	"slices"
	"strings"

	"kelix/loop/site"
)

// bubblewrapOptions are those that take values, by how many.
var bubblewrapOptions = map[int]string{
	1: "--args --argv0 --userns --userns2 --pidns --uid --gid --hostname --chdir --unsetenv --lock-file --sync-fd --remount-ro --overlay-src " +
		"--tmp-overlay --ro-overlay --exec-label --file-label --proc --dev --tmpfs --mqueue --dir --seccomp --add-seccomp-fd --block-fd " +
		"--userns-block-fd --info-fd --json-status-fd --cap-add --cap-drop --perms --size",
	2: "--setenv --bind --bind-try --dev-bind --dev-bind-try --ro-bind --ro-bind-try --bind-fd --ro-bind-fd --file --bind-data --ro-bind-data --symlink --chmod",
	3: "--overlay",
}

// splitWrap takes bwrap and each of its options, with its values, from a command whose first words are a bubblewrap line.
// A program that the line goes on to name stays in the rest, so that it is confined too.
func splitWrap(args []string, length int) (wrap [][]string, rest []string) {
	at := 0
	for at < length && (at == 0 || strings.HasPrefix(args[at], "--")) {
		if args[at] == "--" {
			return wrap, args[at+1:]
		}
		end := at + 1
		for values, names := range bubblewrapOptions {
			if slices.Contains(strings.Fields(names), args[at]) {
				end = min(end+values, length)
			}
		}
		wrap, at = append(wrap, args[at:end]), end
	}
	return wrap, args[at:]
}

// runInsideWrap is for an agent whose wrap is a bubblewrap line of the owner's. That could not start inside
// a sandbox, so the sandbox starts inside it, and the agent can reach only what both allow.
func (s *Shell) runInsideWrap(ctx context.Context, p policy, wrap [][]string, command site.Command) (site.Exit, error) {
	// Until the sandbox has started, the loader must take no library from the worktree, which a stray colon would stand for.
	const libraries = "LD_LIBRARY_PATH"
	line, dir := slices.Concat(wrap[0], []string{"--chdir", "/"}), command.Dir
	if command.Unset = append(command.Unset, libraries); s.host.env[libraries] != "" {
		line = append(line, "--setenv", libraries, s.host.env[libraries])
	}
	// The wrap knows nothing of the sandbox's own folders.
	for _, option := range wrap[1:] {
		if option[0] == "--chdir" && len(option) == 2 {
			dir = option[1]
		} else {
			line = append(line, s.leadToOwnFolders(option)...)
		}
	}
	line = append(line, "--ro-bind", s.host.kelix, s.host.kelix)
	for _, folder := range []string{s.place.home(), s.place.Temp, s.agent.folder(s.place)} {
		if resolved, _ := p.resolve(folder); p.rules[resolved] == writable {
			line = append(line, "--bind", resolved, folder)
		}
	}
	command.Args = slices.Concat(line, []string{"--"}, s.mechanism.command(p, dir, command.Args))
	return s.Shell.Run(ctx, command)
}

// leadToOwnFolders changes an option that would leave the agent a home or temporary folder that it cannot reach.
func (s *Shell) leadToOwnFolders(option []string) []string {
	switch {
	case slices.Equal(option, []string{"--setenv", "HOME", s.host.env["HOME"]}):
		return []string{"--setenv", "HOME", s.place.home()}
	case slices.Equal(option, []string{"--setenv", "TMPDIR", "/tmp"}):
		return []string{"--setenv", "TMPDIR", s.temp()}
	case option[0] == "--clearenv":
		for _, entry := range variables(host{}, nil, s.place.home(), s.temp()) {
			if name, value, _ := strings.Cut(entry, "="); value != "" {
				option = slices.Concat(option, []string{"--setenv", name, value})
			}
		}
	}
	return option
}

// mechanismInsideWrap returns the last that this machine has, which asks least of what is around it. Unlike
// bubblewrap, Landlock also works where the wrap has dropped root's capabilities.
func mechanismInsideWrap() mechanism {
	usable := slices.DeleteFunc(mechanisms(), func(m mechanism) bool { return m.absent != "" })
	return usable[len(usable)-1]
}
