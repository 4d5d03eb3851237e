package main

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/scaffold"
	"kelix/adapters/schedule"
	"kelix/loop/doctor"
	"kelix/loop/event"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "try all that a run needs",
		Description: describe("Tries git, the agent, the config, the plan, and the set-up and checks on the tip, names\nthe test runner, tries the forge's token, and looks at disk space and leftovers. It calls\nno model without --call. Exits 2 if anything fails.",
			"kelix doctor --cron --call"),
		Flags: targetFlags(
			boolFlag("call", "make one tiny real call of each agent, which counts against the budget"),
			boolFlag("cron", "try it in cron's bare environment"),
			envFileFlag(),
			boolFlag("fix", "clear what dead runs have left"),
		),
		Before: noArguments,
		Action: runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	examination := doctor.Examination{Fix: c.Bool("fix"), Call: c.Bool("call"), Recognise: func(checks []string) []string { return scaffold.Runners(location.Root, checks) }}
	envFile := c.String("env-file")
	if c.Bool("cron") {
		envFile = cmp.Or(envFile, schedule.InstalledEnvFile(location.Root))
		examination.Dropped = useCronEnvironment(location.Root)
	}
	if err := useEnvFile(location, envFile); err != nil {
		return err
	}
	examination.Dropped = slices.DeleteFunc(examination.Dropped, func(name string) bool { return os.Getenv(name) != "" })
	p, err := openWithoutNotifySecrets(c, location)
	if err != nil {
		return err
	}
	failed, progress := false, stderr.Progress()
	examination.Report = func(e event.Event) { progress.Show(time.Now(), e) }
	show := func(finding doctor.Finding) {
		failed = failed || finding.Fault != nil
		progress.Between(func() { stdout.Finding(finding) })
	}
	if err = doctor.Examine(interruptible(), p, examination, show); err == nil {
		err = checkForge(interruptible(), location, p, examination.Dropped, show)
	}
	progress.Close()
	checkChannels(location, p, examination.Dropped)
	if _, interrupted := errors.AsType[interrupt](err); interrupted || !failed {
		return err
	}
	if c.Bool("cron") {
		stdout.Say("If kelix doctor passes without --cron, use the line that kelix cron prints: it carries your PATH.")
	}
	return exitSetup
}

// useCronEnvironment leaves this process with the environment that cron would give it,
// and returns the names that it loses.
func useCronEnvironment(root string) (dropped []string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains([]string{"HOME", "LOGNAME", "USER", "XDG_STATE_HOME"}, name) {
			dropped = append(dropped, name)
		}
	}
	path, whose := "/usr/bin:/bin", "cron's own"
	if installed, found := schedule.InstalledPath(root); found {
		path, whose = installed, "the installed line's"
	}
	// These fail only for a name that could not have been there.
	for _, name := range dropped {
		_ = os.Unsetenv(name)
	}
	_, _ = os.Setenv("PATH", path), os.Setenv("SHELL", "/bin/sh")
	stdout.Say("Trying with %s PATH: %s", whose, path)
	return dropped
}
