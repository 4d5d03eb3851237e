package config

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"
)

// setting is one key that kelix.toml may hold.
type setting struct {
	want string // completes "it must be ..."
	read func(toml.MetaData, toml.Primitive) bool
}

func (c *Config) settings() map[string]setting {
	return map[string]setting{
		"agent.adapter":                    text(&c.Agent.Adapter),
		"agent.command":                    text(&c.Agent.Command),
		"agent.timeout_seconds":            seconds(&c.Agent.Timeout, 1, "a whole number of seconds, 1 or more"),
		"agent.inactivity_timeout_seconds": seconds(&c.Agent.Silence, 0, "a whole number of seconds, or 0 for no limit"),
		"loop.max_iterations":              count(&c.Loop.MaxIterations),
		"loop.circuit_breaker_threshold":   count(&c.Loop.BreakerThreshold),
		"verify.commands":                  commands(&c.Verify.Commands),
		"verify.setup":                     commands(&c.Verify.Setup),
		"verify.timeout_seconds":           seconds(&c.Verify.Timeout, 1, "a whole number of seconds, 1 or more"),
		"verify.protect":                   globs(&c.Verify.Protect),
		"verify.tests":                     globs(&c.Verify.Tests),
		"git.base":                         text(&c.Git.Base),
		"git.branch":                       text(&c.Git.Branch),
		"git.copy":                         globs(&c.Git.Copy),
		"git.subject": value(&c.Git.Subject, `one line with {id} or {title} in it, as in "feat: {title}"`, func(s string) bool {
			return !strings.Contains(s, "\n") && (strings.Contains(s, "{id}") || strings.Contains(s, "{title}"))
		}),
		"git.isolation": value(&c.Git.isolation, `"worktree", "branch" or "none"`, func(s string) bool {
			return slices.Contains([]string{"worktree", "branch", "none"}, s)
		}),
	}
}

// ignored holds the keys of the Python tool Kelix that have no meaning here.
var ignored = strings.Fields(`
	agent.kiro_args agent.mock_dir
	loop.plan_file loop.prompt_file loop.diagnose_transcript_chars loop.diagnose_default_runs
	memory.enabled memory.context_share memory.state_max_chars memory.phase_context_max_chars
	memory.digest_max_chars memory.project_max_chars memory.skills_max_chars memory.mailbox_max_chars
	memory.episodes_in_digest memory.distill_skills
	autonomy.level
	security.deny_extra security.allow_only security.scrub_transcripts
	git.branch_prefix
	tracker.provider tracker.team`)

func value[T any](target *T, want string, valid func(T) bool) setting {
	return setting{want, func(meta toml.MetaData, raw toml.Primitive) bool {
		var decoded T
		ok := meta.PrimitiveDecode(raw, &decoded) == nil && valid(decoded)
		if ok {
			*target = decoded
		}
		return ok
	}}
}

func text(target *string) setting {
	return value(target, "text in quotes", func(string) bool { return true })
}

func count(target *int) setting {
	return value(target, "a whole number, 1 or more", func(n int) bool { return n >= 1 })
}

func seconds(target *time.Duration, least int, want string) setting {
	var n int
	number := value(&n, want, func(n int) bool { return n >= least })
	return setting{want, func(meta toml.MetaData, raw toml.Primitive) bool {
		ok := number.read(meta, raw)
		if ok {
			*target = time.Duration(min(n, math.MaxInt32)) * time.Second
		}
		return ok
	}}
}

func commands(target *[]string) setting {
	return value(target, `a list of commands, none of them empty, as in ["make test"]`, func(list []string) bool {
		return !slices.ContainsFunc(list, func(command string) bool { return strings.TrimSpace(command) == "" })
	})
}

func globs(target *[]string) setting {
	return value(target, `a list of paths or globs inside the repository, as in ["docs/**", "*.lock"]`, func(list []string) bool {
		return !slices.ContainsFunc(list, func(glob string) bool {
			return glob == "" || !doublestar.ValidatePattern(glob) || slices.Contains(strings.Split(glob, "/"), "..")
		})
	})
}
