package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/schedule"
	"kelix/adapters/store"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/overview"
	"kelix/planning"
)

func cronCommand() *cli.Command {
	return &cli.Command{
		Name:  "cron",
		Usage: "run the loop on a schedule",
		Description: describe("Prints a crontab line that works as it stands, with absolute paths, the base pinned,\nand the PATH that the agent and the checks need. Each branch has its own line.",
			"kelix cron", "kelix cron --every 2h --branch kelix/work --install"),
		Flags: targetFlags(
			&cli.StringFlag{Name: "every", Value: "30m", Usage: "start a run every `DURATION`, such as 10m, 2h or 1d"},
			maxDurationFlag(),
			envFileFlag(),
			boolFlag("install", "put the line in your crontab"),
			boolFlag("remove", "take the line out of your crontab"),
			boolFlag("systemd", "print a systemd service and timer instead"),
			boolFlag("launchd", "print a launchd agent instead"),
		),
		Before: noArguments,
		Action: runCron,
	}
}

func runCron(c *cli.Context) error {
	chosen := slices.DeleteFunc([]string{"install", "remove", "systemd", "launchd"}, func(flag string) bool { return !c.Bool(flag) })
	if len(chosen) > 1 {
		return misuse(c, fmt.Sprintf("--%s and --%s cannot be combined", chosen[0], chosen[1]))
	}
	location, err := locate(c)
	if err != nil {
		return err
	}
	if c.Bool("remove") {
		return removeCronLine(c, location)
	}
	scheduled, programs, err := scheduledRun(c, location)
	if err != nil {
		return err
	}
	switch {
	case c.Bool("systemd"):
		err = printSystemd(scheduled)
	case c.Bool("launchd"):
		err = printLaunchd(scheduled)
	default:
		err = printOrInstallCronLine(storeAt(location), scheduled, programs, c.Bool("install"))
	}
	if err != nil {
		return err
	}
	if missing := scheduled.Path.Missing(programs); len(missing) > 0 {
		stderr.Say("A run will not find %s: add the folder to PATH by its absolute name, and do this again.", planning.List(missing))
	}
	if scheduled.EnvFile == "" {
		stderr.Say("A scheduled run has none of the API keys that your shell exports: log the agent in, or give them with --env-file.")
	}
	return nil
}

func needsAt(c *cli.Context, location git.Location) (overview.Needs, error) {
	p, err := open(c, location)
	if err != nil {
		return overview.Needs{}, err
	}
	return overview.NeedsOf(p)
}

func scheduledRun(c *cli.Context, location git.Location) (scheduled schedule.Run, programs []string, err error) {
	every, err := schedule.ParseInterval(c.String("every"))
	if err != nil {
		return schedule.Run{}, nil, err
	}
	if _, err := maxDuration(c); err != nil {
		return schedule.Run{}, nil, err
	}
	needs, err := needsAt(c, location)
	if err != nil {
		return schedule.Run{}, nil, err
	}
	envFile, _, err := readEnvFile(location, c.String("env-file"))
	if err != nil {
		return schedule.Run{}, nil, err
	}
	kelix, err := os.Executable()
	if err != nil {
		return schedule.Run{}, nil, fmt.Errorf("finding kelix's own path: %w", err)
	}
	return schedule.Run{
		Every: every, Kelix: kelix, Root: location.Root, Base: needs.Base, Branch: needs.Branch, Profile: c.String("profile"),
		Path: schedule.ParsePath(os.Getenv("PATH")), State: os.Getenv("XDG_STATE_HOME"), MaxDuration: c.String("max-duration"), EnvFile: envFile,
	}, needs.Programs, nil
}

// printVerbatim masks nothing: it is for a file to be installed, whose paths may hold a word that is also a password.
func printVerbatim(text string) { fmt.Fprintln(output, text) }

func printSystemd(scheduled schedule.Run) error {
	units, err := scheduled.Systemd()
	if err != nil {
		return err
	}
	printVerbatim(units)
	stderr.Say("Save these as two files in ~/.config/systemd/user/, then: systemctl --user enable --now %s.timer", scheduled.Name())
	return nil
}

func printLaunchd(scheduled schedule.Run) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return fault.New(fault.Setup, err.Error(), "set HOME: launchd logs the runs under it")
	}
	plist, err := scheduled.Launchd(home)
	if err != nil {
		return err
	}
	printVerbatim(plist)
	stderr.Say("Save this as %s, then: launchctl bootstrap gui/$(id -u) %[1]s", "~/Library/LaunchAgents/"+scheduled.Name()+".plist")
	return nil
}

func printOrInstallCronLine(local store.Store, scheduled schedule.Run, programs []string, install bool) error {
	line, kept, err := scheduled.Line(programs)
	if err != nil {
		return err
	}
	if dropped := scheduled.Path.Without(kept); len(dropped) > 0 {
		stderr.Say("Your PATH is too long for cron. The line leaves out %s", strings.Join(dropped, ":"))
	}
	if install {
		return installCronLine(local, scheduled, line)
	}
	printVerbatim(line)
	stderr.Say("Add --install to put this line in your crontab.")
	return nil
}

func installCronLine(local store.Store, scheduled schedule.Run, line string) error {
	table, err := schedule.ReadCrontab()
	if err != nil {
		return err
	}
	changed := table.With(scheduled.Root, scheduled.Branch, line)
	if changed == table {
		stdout.Say("Your crontab has this line already:\n%s", line)
		return nil
	}
	if err := changed.Write(); err != nil {
		return err
	}
	local.SetTicks(scheduled.Branch, ledger.Ticks{Installed: time.Now(), Every: time.Duration(scheduled.Every) * time.Minute})
	stdout.Say("Installed, to work on %s every %s:\n%s", scheduled.Branch, scheduled.Every, line)
	return nil
}

func removeCronLine(c *cli.Context, location git.Location) error {
	if p, err := open(c, location); err == nil { // also for another scheduler's ticks, and with no crontab
		storeAt(location).ForgetTicks(p.Branch.Title())
	}
	table, err := schedule.ReadCrontab()
	if err != nil {
		return err
	}
	branches := table.Branches(location.Root)
	if len(branches) == 0 {
		stdout.Say("Your crontab has no line for this repository.")
		return nil
	}
	branch, err := branchToRemove(c, location, branches)
	if err != nil {
		return err
	}
	if !slices.Contains(branches, branch) {
		stdout.Say("Your crontab has no line for %s. It has for %s: name one with --branch.", branch, planning.List(branches))
		return nil
	}
	if err := table.With(location.Root, branch, "").Write(); err != nil {
		return err
	}
	stdout.Say("Removed the line for %s.", branch)
	return nil
}

// noteTick tells reports that the schedule is alive, and returns what to call when the run has ended.
func noteTick(local store.Store, branch string, began time.Time) (end func()) {
	local.SetTicks(branch, local.Ticks(branch).With(began))
	return func() {
		if time.Since(began) > time.Minute {
			ticks := local.Ticks(branch)
			ticks.Ended = time.Now()
			local.SetTicks(branch, ticks)
		}
	}
}

// branchToRemove does without the project where it must: one that can no
// longer run is the one that the owner most wants off the schedule.
func branchToRemove(c *cli.Context, location git.Location, installed []string) (string, error) {
	if needs, err := needsAt(c, location); err == nil {
		return needs.Branch, nil
	}
	if named := cmp.Or(c.String("branch"), c.String("base")); named != "" {
		return named, nil
	}
	if len(installed) > 1 {
		return "", fault.New(fault.Setup, "this repository has lines for "+planning.List(installed), "name one with --branch")
	}
	return installed[0], nil
}
