package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"kelix/adapters/git"
	"kelix/adapters/notify"
	"kelix/loop"
	"kelix/loop/doctor"
	"kelix/loop/event"
	"kelix/loop/fault"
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
	p, err := openDiscreetly(c, location)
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
	examineChannels(location, p, nil)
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

// withheld has the variables that were taken out of this process's environment.
var withheld = map[string]string{}

// channelsOf returns the channels that can be read even from a config with errors.
func channelsOf(p *project.Project) ([]notify.Channel, error) {
	settings, err := p.Config()
	return notify.Channels(settings.Notify, func(name string) string {
		if value, found := withheld[name]; found {
			return value
		}
		return os.Getenv(name)
	}), err
}

// openDiscreetly is open for a command that runs agents or checks. They do
// not get the variables that hold the channels' URLs, and should they print
// one all the same, it is scrubbed.
func openDiscreetly(c *cli.Context, location git.Location) (*project.Project, error) {
	p, err := open(c, location)
	if err != nil {
		return nil, err
	}
	channels, _ := channelsOf(p) // the command says what is wrong with the config
	if len(channels) == 0 {
		return p, nil
	}
	for _, channel := range channels {
		secrets = secrets.With(channel.Secrets()...)
		if value, isSet := os.LookupEnv(channel.Variable); isSet && channel.Unusable() == "" {
			withheld[channel.Variable] = value
			_ = os.Unsetenv(channel.Variable) // fails only for a name that could not be set
		}
	}
	return open(c, location)
}

func originOf(c *cli.Context, location git.Location, p *project.Project) notify.Origin {
	return notify.Origin{Root: location.Root, Name: filepath.Base(location.Root), Branch: p.Branch.Name, Flags: targetText(c), Secrets: secrets}
}

// notified returns a run of the loop that tells the owner's channels.
func notified(c *cli.Context, location git.Location, options loop.Options) operation[loop.Summary] {
	return func(ctx context.Context, p *project.Project, report func(event.Event)) (loop.Summary, error) {
		channels, configErr := channelsOf(p)
		local := storeAt(location)
		notifier := notify.New(local, originOf(c, location, p), channels)
		options.Watch = notifier.Watch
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
		ailments := notifier.End(ctx, summary, err)
		var keys []string
		for _, ailment := range ailments {
			keys = append(keys, ailment.Key)
		}
		if news := local.News("notify"+targetText(c), keys, true); c.Bool("quiet") {
			ailments = slices.DeleteFunc(ailments, func(a notify.Ailment) bool { return !slices.Contains(news, a.Key) })
		}
		warnOf(ailments)
		return summary, err
	}
}

func warnOf(ailments []notify.Ailment) {
	for _, ailment := range ailments {
		stderr.Say("kelix: [notify] %s: %s", ailment.Channel, ailment.Text)
	}
}

// warnIfUnheard names the channels that runs have failed to reach.
func warnIfUnheard(c *cli.Context, p *project.Project) {
	if channels, _ := channelsOf(p); len(channels) > 0 { // status lists the config's errors
		if location, err := locate(c); err == nil {
			warnOf(notify.Ailments(storeAt(location), channels))
		}
	}
}

// examineChannels sends nothing. Dropped names the variables that cron lacks.
func examineChannels(location git.Location, p *project.Project, dropped []string) {
	channels, _ := channelsOf(p) // the config has a finding of its own
	ailments := notify.WithUnusable(notify.Ailments(storeAt(location), channels), channels)
	for _, channel := range channels {
		isAbout := func(a notify.Ailment) bool { return a.Channel == channel.Name() }
		if slices.Contains(dropped, channel.Variable) {
			ailments = append(slices.DeleteFunc(ailments, isAbout), notify.Ailment{Channel: channel.Name(), Text: "cron will not have $" + channel.Variable + ", unless the crontab sets it"})
		} else if !slices.ContainsFunc(ailments, isAbout) {
			stdout.Finding(doctor.Finding{Subject: "notify", Detail: channel.Name() + ": set, and no failure is known"})
		}
	}
	for _, ailment := range ailments {
		stdout.Finding(doctor.Finding{Subject: "notify", Detail: ailment.Channel + ": " + ailment.Text, Warning: true})
	}
}
