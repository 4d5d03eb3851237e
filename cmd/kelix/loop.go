package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/store"
	"kelix/adapters/terminal"
	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

func loopCommand() *cli.Command {
	return &cli.Command{
		Name:    "loop",
		Aliases: []string{"run"},
		Usage:   "work through the plan",
		Description: describe("Starts a fresh agent for each task, checks its work, lands what passes, and closes\nphases through their gates. Exits 0 when finished, 3 when the owner must act, and\n75 when it should be tried again later.",
			"kelix loop", "kelix -C ~/shop loop --base main --quiet    # from cron"),
		Flags: targetFlags(
			&cli.IntFlag{Name: "workers", Usage: "work on `N` tasks at once", DefaultText: "from the config"},
			&cli.IntFlag{Name: "max-iterations", Usage: "run at most `N` agents", DefaultText: "from the config"},
			maxDurationFlag(),
			envFileFlag(),
			&cli.StringFlag{Name: "phase", Usage: "work only on the phase `ID`"},
			boolFlag("wait", "sleep through a usage limit or the day's cap, instead of exiting 75"),
			boolFlag("dry-run", "list what would run, and change nothing"),
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print only what is new and needs the owner", DisableDefaultText: true},
		),
		Before: noArguments,
		Action: runLoop,
	}
}

func maxDurationFlag() cli.Flag {
	return &cli.StringFlag{Name: "max-duration", Usage: "end a run after `DURATION`, such as 8h or 90m, and keep its work for the next"}
}

func maxDuration(c *cli.Context) (time.Duration, error) {
	limit, err := time.ParseDuration(c.String("max-duration"))
	if c.IsSet("max-duration") && (err != nil || limit <= 0) {
		return 0, misuse(c, "--max-duration must be a time above 0 in hours, minutes or seconds, such as 8h or 1h30m")
	}
	return limit, nil
}

func runLoop(c *cli.Context) error {
	limit, err := maxDuration(c)
	if err != nil {
		return err
	}
	options := loop.Options{MaxDuration: limit, Workers: c.Int("workers"), MaxIterations: c.Int("max-iterations"), Phase: c.String("phase"), Wait: c.Bool("wait")}
	if c.IsSet("max-iterations") && options.MaxIterations < 1 {
		return misuse(c, "--max-iterations must be 1 or more")
	}
	if c.IsSet("workers") && (options.Workers < 1 || options.Workers > config.MostWorkers) {
		return misuse(c, fmt.Sprintf("--workers must be from 1 to %d", config.MostWorkers))
	}
	if c.Bool("dry-run") {
		return withProject(func(_ *cli.Context, p *project.Project) error {
			forecast, err := overview.ForecastOf(p, options.Phase, options.MaxIterations)
			if err == nil {
				stdout.Forecast(forecast, targetText(c))
			}
			return err
		})(c)
	}
	return runAndSummarize(c, options)
}

// runAndSummarize runs the loop, and says what came of it.
func runAndSummarize(c *cli.Context, options loop.Options) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	if err := useEnvFile(location, c.String("env-file")); err != nil {
		return err
	}
	summary, err := withProgressAt(c, location, withLongLimitWarning(c, storeAt(location), loopWithNotifications(c, location, options)))
	if errors.Is(err, loop.ErrRunning) && options.Quick == "" {
		if !c.Bool("quiet") {
			stdout.Say("Another run is at work in this repository.")
		}
		return nil
	}
	news, isNew := newBlockers(storeAt(location), targetText(c), summary, err)
	if !c.Bool("quiet") {
		warnIfShallow(summary.Shallow)
		stdout.Summary(summary, targetText(c))
	} else {
		warnIfShallow(isNew[overview.ShallowNotice])
		stdout.Blockers(terminal.NeedsYou, news, targetText(c))
		if err != nil && !isNew[err.Error()] {
			return codeOf(err)
		}
	}
	if err == nil && summary.Ending == loop.NeedsOwner {
		return exitNeedsOwner
	}
	return err
}

// newBlockers finds what the owner has to act on and has not been told.
func newBlockers(local store.Store, target string, summary loop.Summary, err error) (news []planning.Blocker, fresh map[string]bool) {
	var causes []string
	for _, blocker := range summary.Blockers {
		causes = append(causes, blocker.Cause)
	}
	if _, interrupted := errors.AsType[interrupt](err); err != nil && !interrupted && !fault.Is(err, fault.Later) {
		causes = append(causes, err.Error())
	}
	if summary.Shallow {
		causes = append(causes, overview.ShallowNotice)
	}
	fresh = map[string]bool{}
	for _, cause := range local.News("loop"+target, causes, err == nil && summary.Ending != loop.Stopped) {
		fresh[cause] = true
	}
	news = slices.DeleteFunc(slices.Clone(summary.Blockers), func(b planning.Blocker) bool { return !b.New && !fresh[b.Cause] })
	return news, fresh
}
