package git

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"kelix/loop/fault"
)

// PushTarget returns the remote that a review branch is offered on, and its address.
func (r *Repo) PushTarget(named, branch string) (remote, url string, err error) {
	settings, err := r.config()
	if err != nil {
		return "", "", err
	}
	var remotes []string
	for key := range settings {
		if name, isURL := strings.CutSuffix(key, ".url"); isURL && strings.HasPrefix(name, "remote.") {
			remotes = append(remotes, strings.TrimPrefix(name, "remote."))
		}
	}
	if remote = cmp.Or(named, settings["branch."+branch+".pushremote"], settings["remote.pushdefault"]); remote == "" && len(remotes) == 1 {
		remote = remotes[0]
	}
	if remote = cmp.Or(remote, "origin"); !slices.Contains(remotes, remote) {
		return "", "", fault.New(fault.Setup, "this repository has no remote "+remote, "add one with git remote add "+remote+" URL")
	}
	return remote, settings["remote."+remote+".url"], nil
}

// PushForReview pushes a branch as the owner would, through their hooks, and never by force.
func (r *Repo) PushForReview(remote, branch string) error {
	const longest = 10 * time.Minute
	out, err := r.run(call{args: []string{"push", "--porcelain", "--no-follow-tags", "--", remote, heads + branch + ":" + heads + branch}, plain: true, timeout: longest})
	exit, failed := errors.AsType[*exitError](err)
	switch {
	case !failed:
		return err
	case strings.Contains(out, "\n!\t") || exit.Code == 1:
		return fault.New(fault.Owner, "the push of "+branch+" to "+remote+" was refused", "mend what git names; if the remote's branch has moved, merge it into yours").With(out + exit.Stderr)
	}
	return fault.New(fault.Later, "cannot push to "+remote, "check the network and your login, then try again").With(exit.Stderr)
}
