package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// setting is one key that kelix.toml may hold.
type setting struct {
	key  string
	doc  string // in Markdown, for the reference
	want string // completes "it must be ..."
	read func(toml.MetaData, toml.Primitive) bool
	show func() string // as TOML; "" if it is not set
}

func (s setting) withDoc(about string) setting {
	s.doc = about
	return s
}

func (a *Agent) settings() []setting {
	return []setting{
		text("adapter", &a.Adapter).withDoc("a [preset](agents.md), or `\"cmd\"`"),
		text("command", &a.Command).withDoc("the agent's command line"),
		text("model", &a.Model).withDoc("passed to the agent"),
		words("args", &a.Args).withDoc("added to a preset's command line"),
		words("wrap", &a.Wrap).withDoc("a command [in front of the agent](agents.md#a-wrap), such as a container"),
		value("fallback", &a.Fallback, `a list of presets, as in ["codex"]`, acceptAny).withDoc("presets to use [while it is limited](cost.md#usage-limits)"),
		value("escalate", &a.Escalate, `a list of models or profiles, as in ["sonnet", "opus"]`, func(list []string) bool { return !slices.Contains(list, "") }).
			withDoc("models or profiles for the executor's [later attempts](../guides/cost.md#try-a-cheap-model-first)"),
		seconds("timeout_seconds", &a.Timeout, 1).withDoc("limit for one attempt"),
		seconds("inactivity_timeout_seconds", &a.Silence, 0).withDoc("limit on silence with no use of the CPU; 0 turns it off"),
	}
}

func (v *Verify) settings() []setting {
	return []setting{
		v.commandsSetting().withDoc("run through `sh`; all must exit 0; `loop` needs at least one. One may be [limited](checks.md#limit-a-check) to paths or to the gate"),
		commands("setup", &v.Setup).withDoc("prepares each worktree, as `npm ci` does"),
		seconds("timeout_seconds", &v.Timeout, 1).withDoc("limit for each check, set-up command or hook"),
		globs("protect", &v.Protect).withDoc("globs that an agent may not change"),
		globs("tests", &v.Tests).withDoc("globs of test files; without any, `tests/`, `test/`, `*_test.*`, `test_*.*`, `*.spec.*` and the like"),
		optional(&v.Jobs, count("jobs", &v.Jobs)).withDoc("how many candidates are checked at once; by default, one for each worker"),
		flag("tdd", &v.TDD).withDoc("[prove test-first](proof.md#test-first) for every task"),
	}
}

func (g *Git) settings() []setting {
	return []setting{
		text("base", &g.Base).withDoc("the branch to work on; by default, the one that is checked out"),
		text("branch", &g.Branch).withDoc("land on this [review branch](loop.md#branches) instead"),
		value("subject", &g.Subject, `one line with {id} or {title} in it, as in "feat: {title}"`, func(s string) bool {
			return !strings.Contains(s, "\n") && (strings.Contains(s, "{id}") || strings.Contains(s, "{title}"))
		}).withDoc("a task commit's subject"),
		globs("copy", &g.Copy).withDoc("ignored files that worktrees need, as paths or globs from the project's root"),
		value("remote", &g.Remote, `the name of a git remote, as in "origin", and not a URL`, func(s string) bool {
			return !strings.ContainsAny(s, ": \t\n") && !strings.HasPrefix(s, "-")
		}).withDoc("the name of a git remote through which [several clones](../guides/clones.md) share the branch"),
		seconds("lease_seconds", &g.Lease, 1).withDoc("how long a claim outlives the run that renews it"),
		optional(&g.isolation, choice("isolation", &g.isolation, "worktree", "branch", "none")).withDoc("`\"worktree\"` or `\"branch\"` means `branch = \"kelix/work\"`"),
	}
}

func (c *Config) settings() []setting {
	return slices.Concat(
		[]setting{
			optional(&c.Format, count("format", &c.Format)).withDoc("the [format](compatibility.md) of the plan and the receipts; by default 1"),
			text("profile", &c.Profile).withDoc("the [profile](#roles-and-profiles) to use"),
		},
		inTable("agent", c.Agent.settings()...),
		inTable("loop",
			value("workers", &c.Loop.Workers, fmt.Sprintf("a whole number from 1 to %d", MostWorkers), func(n int) bool { return n >= 1 && n <= MostWorkers }).
				withDoc("[tasks at once](../guides/parallel.md), up to 256; read when a run starts"),
			count("max_iterations", &c.Loop.MaxIterations).withDoc("executor runs for each `kelix loop`"),
			count("circuit_breaker_threshold", &c.Loop.BreakerThreshold).withDoc("tasks in a row that may end blocked")),
		inTable("verify", c.Verify.settings()...),
		inTable("proof",
			choice("level", (*string)(&c.Proof.Level), string(ProofOff), string(ProofReport), string(ProofRequire)).
				withDoc("`\"report\"` measures and shows the [proof](proof.md) of each change; `\"require\"` also enforces it"),
			flag("acceptance", &c.Proof.Acceptance).withDoc("have a separate agent write each requirement's [tests first](proof.md#acceptance-tests)"),
			globs("results", &c.Proof.Results).withDoc("globs of JUnit XML files that the checks write, for [runners](runners.md) that kelix does not know"),
			seconds("seconds", &c.Proof.Mutation, 0).withDoc("the most that [mutation](proof.md#mutants) may add to one task")),
		inTable("sandbox", c.Sandbox.settings()...),
		inTable("review",
			reviewLevel("level", &c.Review.Level).withDoc("the [level](review.md#levels) of tasks that set none, as `\"L0\"` to `\"L3\"`, or as `\"none\"`, `\"phase\"`, `\"task\"` or `\"owner\"`"),
			globs("sensitive", &c.Review.Sensitive).withDoc("globs whose changes get at least L2")),
		inTable("git", c.Git.settings()...),
		inTable("forge", c.Forge.settings()...),
		inTable("workers", oneOrMore("launcher", &c.Launchers).withDoc("a command, or a list of them, that runs workers [elsewhere](../guides/clusters.md)")),
		inTable("autonomy",
			choice("level", &c.Autonomy.Level, "normal", High).withDoc("`\"high\"` runs [proposed tasks](planning.md#approval) without approval"),
			flag("plan", &c.Autonomy.Plan).withDoc("whether `loop` [calls the planner](planning.md#in-the-loop) by itself")),
		inTable("budget",
			dollars("per_task_usd", &c.Budget.TaskUSD).withDoc("a [cap](../guides/cost.md) on all attempts at one task"),
			dollars("per_run_usd", &c.Budget.RunUSD).withDoc("a cap on one run"),
			dollars("per_day_usd", &c.Budget.DayUSD).withDoc("a cap on one day"),
			optional(&c.Budget.DayTokens, count("per_day_tokens", &c.Budget.DayTokens)).withDoc("the same in tokens"),
			optional(&c.Budget.DayCalls, count("per_day_calls", &c.Budget.DayCalls)).withDoc("the same in agent calls")),
		inTable("notify", c.Notify.settings()...),
		inTable("log",
			count("keep_days", &c.Log.KeepDays).withDoc("how long transcripts and failed attempts are kept"),
			count("max_mb", &c.Log.MaxMB).withDoc("how much of each is kept")),
	)
}

// pythonOnlyKeys holds the keys of the Python tool Kelix that have no meaning here.
var pythonOnlyKeys = strings.Fields(`
	agent.kiro_args agent.mock_dir
	loop.plan_file loop.prompt_file loop.diagnose_transcript_chars loop.diagnose_default_runs
	memory.enabled memory.context_share memory.state_max_chars memory.phase_context_max_chars
	memory.digest_max_chars memory.project_max_chars memory.skills_max_chars memory.mailbox_max_chars
	memory.episodes_in_digest memory.distill_skills
	security.deny_extra security.allow_only security.scrub_transcripts
	git.branch_prefix
	tracker.provider tracker.team`)

func inTable(table string, settings ...setting) []setting {
	for i := range settings {
		settings[i].key = table + "." + settings[i].key
	}
	return settings
}

func findSetting(settings []setting, key string) (setting, bool) {
	i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
	if i < 0 {
		return setting{}, false
	}
	return settings[i], true
}
