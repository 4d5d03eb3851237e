package main

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/release"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/planning"
)

// These are set by the build.
var version, releaseFeed string

// updateStatus is how this build compares with the latest release.
type updateStatus string

const (
	unchecked   updateStatus = ""
	noFeed      updateStatus = "no_feed"
	noRelease   updateStatus = "no_release"
	development updateStatus = "development"
	outdated    updateStatus = "outdated"
	upToDate    updateStatus = "current"
)

type versionReport struct {
	Kelix  string       `json:"kelix"`
	Format int          `json:"format"`
	Check  updateStatus `json:"check"`
	Latest string       `json:"latest"`
	URL    string       `json:"url"`
	Asked  *time.Time   `json:"asked"`
}

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:  "version",
		Usage: "print the version, or look for a newer one",
		Description: describe("Only --check uses the network. It asks the release feed at most once a day, and exits 75\nif that cannot be reached or refuses.",
			"kelix version --check"),
		Flags:  []cli.Flag{boolFlag("check", "say whether there is a newer release"), boolFlag("json", "print JSON")},
		Before: noArguments,
		Action: runVersion,
	}
}

func runVersion(c *cli.Context) error {
	report := versionReport{Kelix: versionText(), Format: config.Format}
	if c.Bool("check") {
		if err := report.check(); err != nil {
			return err
		}
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	stdout.Say("kelix version %s", report.Kelix)
	latest := planning.OneLine(strings.TrimSpace(report.Latest+" "+report.URL), 300)
	switch report.Check {
	case noFeed:
		stdout.Say("This build has no release feed to ask. Build with RELEASE_FEED=URL to give it one.")
	case noRelease:
		stdout.Say("The feed had no release at %s.", report.Asked.Local().Format(event.TimeFormat))
	case development:
		stdout.Say("This is a development build. The latest release is %s", latest)
	case outdated:
		stdout.Say("There is a newer release: %s", latest)
	case upToDate:
		stdout.Say("There was no newer release at %s.", report.Asked.Local().Format(event.TimeFormat))
	case unchecked:
	}
	return nil
}

func (r *versionReport) check() error {
	if releaseFeed == "" {
		r.Check = noFeed
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return fault.New(fault.Setup, "there is no folder to keep the feed's answer in: "+err.Error(), "set HOME or XDG_CACHE_HOME")
	}
	answer, err := release.Check(interruptible(), releaseFeed, filepath.Join(cache, "kelix", "release.json"))
	switch r.Latest, r.URL, r.Asked = answer.Latest.Tag, answer.Latest.Page, &answer.Asked; {
	case r.Latest == "":
		r.Check = noRelease
	case !release.IsReleased(r.Kelix):
		r.Check = development
	case release.Compare(r.Latest, r.Kelix) > 0:
		r.Check = outdated
	default:
		r.Check = upToDate
	}
	return err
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
