package main

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/release"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/planning"
)

// These are set by the build.
var version, releaseFeed string

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version, or look for a newer one",
		Description: describe("With --check it asks the release feed that this build names, at most once a day. No\nother command asks.", "kelix version --check"),
		Flags:       []cli.Flag{boolFlag("check", "say whether there is a newer release")},
		Before:      noArguments,
		Action:      runVersion,
	}
}

func runVersion(c *cli.Context) error {
	cli.ShowVersion(c)
	if !c.Bool("check") {
		return nil
	}
	if releaseFeed == "" {
		stdout.Say("This build has no release feed to ask. Build with RELEASE_FEED=URL to give it one.")
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fault.New(fault.Setup, "there is no folder to keep the feed's answer in", "set HOME or XDG_CACHE_HOME")
	}
	answer, err := release.Check(interruptible(), releaseFeed, filepath.Join(cache, "kelix", "release.json"))
	switch asked := answer.Asked.Local().Format(event.TimeFormat); {
	case err != nil:
		return err
	case answer.Latest.Tag == "":
		stdout.Say("The feed had no release at %s.", asked)
	case release.Compare(answer.Latest.Tag, versionText()) > 0:
		stdout.Say("There is a newer release: %s", planning.OneLine(answer.Latest.Tag+" "+answer.Latest.Page, 300))
	default:
		stdout.Say("There was no newer release at %s.", asked)
	}
	return nil
}

func versionText() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "0.0.0-dev"
}
