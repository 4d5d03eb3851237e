package main

import (
	"context"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"kelix/adapters/store"
	"kelix/adapters/terminal"
	"kelix/loop"
	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/planning"
)

// longWait is more than any limit that ends on the next day, whatever the clocks do.
const longWait = 26 * time.Hour

// withLongLimitWarning has a quiet run tell the owner once of a usage limit that
// stops the work for days. It does so at once, since --wait sleeps until its end.
func withLongLimitWarning(c *cli.Context, local store.Store, run operation[loop.Summary]) operation[loop.Summary] {
	return func(ctx context.Context, p *project.Project, report func(event.Event)) (loop.Summary, error) {
		return run(ctx, p, func(e event.Event) {
			report(e)
			_, e = event.Split(e)
			limit, ok := e.(event.Trouble)
			if !ok || limit.Kind != event.UsageLimit || time.Until(limit.Until) <= longWait {
				return
			}
			// The end names the limit, since a service words it anew each time.
			if isNew := len(local.News("limit"+targetText(c), []string{limit.Until.UTC().Format(time.RFC3339)}, false)) > 0; isNew && c.Bool("quiet") {
				stdout.Blockers(terminal.NeedsYou, []planning.Blocker{{
					Cause: fmt.Sprintf("no agent is called before %s: %s", limit.Until.Local().Format(event.TimeFormat), limit.Cause),
					Hint:  "no attempt was charged; if the limit lifts sooner, run kelix resume",
				}}, targetText(c))
			}
		})
	}
}
