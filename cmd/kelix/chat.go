package main

import (
	"sync"

	"github.com/urfave/cli/v2"

	"kelix/adapters/chat"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/feishu"
	"kelix/adapters/chat/job"
	"kelix/adapters/chat/setup"
	"kelix/adapters/chat/telegram"
	"kelix/adapters/machine"
)

func chatCommand() *cli.Command {
	return &cli.Command{
		Name:  "chat",
		Usage: "run projects from Telegram or Feishu",
		Description: describe("Serves the users on the config's allow lists until it is stopped. Runs that they have\nstarted go on without it, and it picks them up when it is back.",
			"kelix chat --config chat.toml"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "config", Usage: "read the bridge's settings from `FILE`"},
			&cli.StringFlag{Name: "keep", Hidden: true}, // how the bridge starts a long command
		},
		Before: noArguments,
		Action: runChat,
	}
}

func runChat(c *cli.Context) error {
	if err := ownerOnly(c); err != nil {
		return err
	}
	if c.IsSet("keep") {
		return job.Job(c.String("keep")).Keep()
	}
	if c.String("config") == "" {
		return misuse(c, "chat needs --config FILE")
	}
	config, err := setup.Load(pathArgument(c, c.String("config")))
	if err != nil {
		return err
	}
	var logging sync.Mutex
	hidden := secrets.With(config.Secrets()...)
	log := func(text string) {
		logging.Lock()
		defer logging.Unlock()
		stderr.Say("%s", hidden.Scrub(text))
	}
	var channels []channel.Channel
	if t := config.Telegram; t != nil {
		channels = append(channels, telegram.New(t.Secret, t.APIURL, log))
	}
	if f := config.Feishu; f != nil {
		channels = append(channels, feishu.New(f.AppID, f.Secret, f.APIURL, log))
	}
	defer machine.Announce("chat", versionText())()
	return chat.Serve(interruptible(), chat.Options{Config: config, Channels: channels, Version: versionText(), Keeper: []string{"chat", "--keep"}, Log: log})
}
