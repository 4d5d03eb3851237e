package sandbox

import (
	"context"
	"slices"

	"kelix/loop/site"
)

// runInsideWrap is for an agent whose wrap is a bubblewrap line of the owner's. That could not start inside
// a sandbox, so the sandbox starts inside it, and the agent can reach only what both allow.
func (s *Shell) runInsideWrap(ctx context.Context, p policy, wrap []string, command site.Command) (site.Exit, error) {
	// The wrap knows nothing of the sandbox's own folders.
	flags := []string{"--ro-bind", s.host.kelix, s.host.kelix}
	for _, folder := range []string{s.place.home(), s.place.Temp, s.agent.folder(s.place)} {
		if resolved, _ := p.resolve(folder); p.rules[resolved] == writable {
			flags = append(flags, "--bind", resolved, folder)
		}
	}
	// Until the sandbox has started, the loader must take no library from the worktree, which a stray colon would stand for.
	const libraries = "LD_LIBRARY_PATH"
	command.Unset, flags = append(command.Unset, libraries), append(flags, "--chdir", "/")
	if value := s.host.env[libraries]; value != "" {
		flags = append(flags, "--setenv", libraries, value)
	}
	end := slices.Index(wrap, "--")
	if end < 0 {
		end = len(wrap)
	}
	command.Args = slices.Concat(wrap[:end], flags, wrap[end:], s.mechanism.command(p, command.Dir, command.Args))
	return s.Shell.Run(ctx, command)
}

// mechanismInsideWrap returns the last that this machine has, which asks least of what is around it. Unlike
// bubblewrap, Landlock also works where the wrap has dropped root's capabilities.
func mechanismInsideWrap() mechanism {
	usable := slices.DeleteFunc(mechanisms(), func(m mechanism) bool { return m.absent != "" })
	return usable[len(usable)-1]
}
