package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/notify"
	"kelix/loop"
	"kelix/loop/doctor"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
)

func notifyCommand() *cli.Command {
	return &cli.Command{
		Name:  "notify",
		Usage: "show the channels that runs report to, or try them",
		Description: describe("Lists the channels under [notify], and what is wrong with them. With --test, sends a\nmessage to each. Exits 2 if none is set, or if a test fails.",
			"kelix config set notify.slack '$SLACK_URL'", "kelix notify --test"),
		Flags:  targetFlags(boolFlag("test", "send a test message to each channel")),
		Before: noArguments,
		Action: runNotify,
	}
}

func runNotify(c *cli.Context) error {
	location, err := locate(c)
	if err != nil {
		return err
	}
	p, err := openWithoutNotifySecrets(c, location)
	if err != nil {
		return err
	}
	channels, err := channelsOf(p)
	switch {
	case err != nil:
		return err
	case len(channels) == 0:
		return fault.New(fault.Setup, "no channel is set under [notify]", "set one, as in kelix config set notify.slack '$SLACK_URL'")
	case c.Bool("test"):
		return tryChannels(originOf(c, location, p), channels)
	}
	checkChannels(location, p, nil)
	return nil
}

func tryChannels(from notify.Origin, channels []notify.Channel) (err error) {
	ctx, failures := interruptible(), make([]string, len(channels))
	var trying sync.WaitGroup
	for i, channel := range channels {
		trying.Go(func() { failures[i] = channel.Try(ctx, from) })
	}
	if trying.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, channel := range channels {
		finding := doctor.Finding{Subject: channel.Name(), Detail: "sent"}
		if failures[i] != "" {
			finding.Fault, err = fault.New(fault.Setup, failures[i], "check [notify] "+channel.Name()+" and what it points at"), exitSetup
		}
		stdout.Finding(finding)
	}
	return err
}

// removedVariables has the variables that were taken out of this process's environment.
var removedVariables = map[string]string{}

// channelsOf returns the channels that can be read even from a config with errors.
func channelsOf(p *project.Project) ([]notify.Channel, error) {
	settings, err := p.Config()
	return notify.Channels(settings.Notify, func(name string) string {
		if value, found := removedVariables[name]; found {
			return value
		}
		return os.Getenv(name)
	}), err
}

// openWithoutNotifySecrets is open for a command that runs agents or checks. They do
// not get the variables that hold the channels' URLs, and should they print
// one all the same, it is scrubbed.
func openWithoutNotifySecrets(c *cli.Context, location git.Location) (*project.Project, error) {
	p, err := open(c, location)
	if err != nil {
		return p, err
	}
	if hasToken, hasChannels := hideForgeToken(location, p), hideNotifySecrets(p); !hasToken && !hasChannels {
		return p, nil
	}
	return open(c, location)
}

// hideNotifySecrets reports whether the project has any.
func hideNotifySecrets(p *project.Project) bool {
	channels, _ := channelsOf(p) // the command says what is wrong with the config
	for _, channel := range channels {
		secrets = secrets.With(channel.Secrets()...)
		if value, isSet := os.LookupEnv(channel.Variable); isSet && channel.Unusable() == "" {
			removedVariables[channel.Variable] = value
			_ = os.Unsetenv(channel.Variable) // fails only for a name that could not be set
		}
	}
	return len(channels) > 0
}

func originOf(c *cli.Context, location git.Location, p *project.Project) notify.Origin {
	return notify.Origin{Root: location.Root, Name: filepath.Base(location.Root), Branch: p.Branch.Title(), Flags: targetText(c), Secrets: secrets}
}

// loopWithNotifications returns a run of the loop that tells the owner's channels.
func loopWithNotifications(c *cli.Context, location git.Location, options loop.Options) operation[loop.Summary] {
	return func(ctx context.Context, p *project.Project, report func(event.Event)) (loop.Summary, error) {
		channels, configErr := channelsOf(p)
		local := storeAt(location)
		notifier := notify.New(local, originOf(c, location, p), channels)
		began := time.Now()
		options.Watch, notifier.Report = notifier.Watch, func() (overview.Report, error) { return overview.ReportOf(p, began) }
		if c.Bool("quiet") {
			defer noteTick(local, p.Branch.Title(), began)()
		}
		summary, err := loop.Run(ctx, p, options, func(e event.Event) {
			notifier.Record(e)
			report(e)
		})
		if errors.Is(err, loop.ErrRunning) {
			return summary, err
		}
		if configErr == nil { // a typo must not cost a channel its messages
			notifier.Prune()
		}
		if len(channels) == 0 {
			return summary, err
		}
		problems := notifier.End(ctx, summary, err)
		var keys []string
		for _, problem := range problems {
			keys = append(keys, problem.Key)
		}
		if news := local.News("notify"+targetText(c), keys, true); c.Bool("quiet") {
			problems = slices.DeleteFunc(problems, func(a notify.Ailment) bool { return !slices.Contains(news, a.Key) })
		}
		warnOfChannelErrors(problems)
		return summary, err
	}
}

func warnOfChannelErrors(problems []notify.Ailment) {
	for _, problem := range problems {
		stderr.Say("kelix: [notify] %s: %s", problem.Channel, problem.Text)
	}
}

// warnIfUndelivered names the channels that runs have failed to reach.
func warnIfUndelivered(c *cli.Context, p *project.Project) {
	if channels, _ := channelsOf(p); len(channels) > 0 { // status lists the config's errors
		if location, err := locate(c); err == nil {
			warnOfChannelErrors(notify.Ailments(storeAt(location), channels))
		}
	}
}

// checkChannels sends nothing. Dropped names the variables that cron lacks.
func checkChannels(location git.Location, p *project.Project, dropped []string) {
	channels, _ := channelsOf(p) // the config has a finding of its own
	problems := notify.WithUnusable(notify.Ailments(storeAt(location), channels), channels)
	for _, channel := range channels {
		isAbout := func(a notify.Ailment) bool { return a.Channel == channel.Name() }
		if slices.Contains(dropped, channel.Variable) {
			problems = append(slices.DeleteFunc(problems, isAbout), notify.Ailment{Channel: channel.Name(), Text: "cron will not have $" + channel.Variable + ", unless the crontab sets it"})
		} else if !slices.ContainsFunc(problems, isAbout) {
			stdout.Finding(doctor.Finding{Subject: "notify", Detail: channel.Name() + ": set, and no failure is known"})
		}
	}
	for _, problem := range problems {
		stdout.Finding(doctor.Finding{Subject: "notify", Detail: problem.Channel + ": " + problem.Text, Warning: true})
	}
}
