package forge

import (
	"context"
	"fmt"

	"kelix/loop/config"
	"kelix/loop/fault"
)

// TryRights tries what a run needs of the token, and changes nothing. It calls report with
// what each trial showed, or with its fault, and stops at the first of those.
func (c Connection) TryRights(ctx context.Context, settings config.Forge, base string, report func(detail string, err error)) {
	source := c.address.Source
	canPush, err := c.client.CanPush(ctx)
	if report(fmt.Sprintf("%s takes the token from %s", c.address.Server.Host, c.tokenSource), err); err != nil {
		return
	}
	if !canPush {
		report("", fault.New(fault.Setup, "the token's owner cannot push to "+source, "give that account the right to write, or make the remote a fork of its own and set [forge] repo"))
		return
	}
	report("its owner can push to "+source, nil)
	if _, err = c.OpenRequests(ctx, base); err == nil {
		err = c.client.TryWrites(ctx)
	}
	if report("it can read and open requests in "+c.Name, err); err != nil {
		return
	}
	if settings.Label != "" {
		issues, err := c.LabelledIssues(ctx, settings.Label)
		if report(fmt.Sprintf("it can read issues; open with the label %s: %d", settings.Label, len(issues)), err); err != nil {
			return
		}
	}
	if len(settings.Trust) > 0 {
		return
	}
	if knows, err := c.client.KnowsWriters(ctx); err != nil {
		report("", err)
	} else if !knows {
		report("", fault.New(fault.Setup, "the forge does not tell this token all who can write to "+c.Name, "list the logins whose words count in [forge] trust"))
	}
}
