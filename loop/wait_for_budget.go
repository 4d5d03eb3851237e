package loop

import (
	"context"
	"fmt"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/internal/budget"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// endOfRun ends a run from inside a job, with nothing charged.
type endOfRun struct{ ending Ending }

func (endOfRun) Error() string { return "the run has ended" }

// reserver returns how a job gets calls of the roles that it needs on its way. The view
// stays the session's: only what the worker asks of it looks at that.
func (w *worker) reserver(v *project.View) func(context.Context, config.Role) (*budget.Reservation, error) {
	s, settings := w.session, v.Config
	return func(ctx context.Context, role config.Role) (*budget.Reservation, error) {
		for {
			reservation, offer, err := s.budget.Reserve(settings, role)
			switch {
			case err != nil:
				return nil, err
			case offer.IsRunSpent:
				return nil, endOfRun{BudgetSpent}
			case reservation != nil:
				if err := w.ask(func() error { return s.preflight().Check(v, offer.Agent) }); err != nil {
					reservation.Release()
					return nil, err
				}
				return reservation, nil
			}
			if err := w.waitForLimit(ctx, role, "", *offer.Limit); err != nil {
				return nil, err
			}
			if s.project.Checkout.Stopped() {
				return nil, endOfRun{Stopped}
			}
			if err := w.ask(func() (err error) { settings, err = s.project.Config(); return err }); err != nil { // the owner may have raised a cap
				return nil, err
			}
		}
	}
}

// waitForLimit ends the run at a limit, or with --wait sleeps until it lifts.
func (w *worker) waitForLimit(ctx context.Context, role config.Role, executorChoice string, limit ledger.Limit) error {
	s := w.session
	trouble, orElse := event.Trouble{Kind: event.UsageLimit, Role: string(role), Cause: limit.Reason, Until: limit.Until}, ", and kelix resume tries again now"
	if limit.InARow == 0 { // only an agent's own limits are counted
		trouble.Kind, orElse = event.DayBudget, ""
	}
	if w.log.Report(trouble); !s.options.Wait {
		return fault.New(fault.Later, limit.Reason,
			fmt.Sprintf("no attempt was charged, and no agent is called before %s; loop --wait sleeps until then%s", limit.Until.Local().Format(event.TimeFormat), orElse))
	}
	if err := w.ask(func() (err error) { _, err = s.commitPlan(); return err }); err != nil {
		return err
	}
	w.log.Report(event.Waiting{Until: limit.Until, Reason: limit.Reason})
	s.budget.RetryLimited()
	// Looking again sees a stop, a resume or a raised cap, and a machine that slept.
	for time.Now().Before(limit.Until) && !s.project.Checkout.Stopped() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(time.Second, time.Until(limit.Until))):
		}
		var settings config.Config
		if err := w.ask(func() (err error) { settings, err = s.project.ConfigAt(s.project.Branch.Base); return err }); err != nil {
			return err
		}
		if offer, err := s.budget.Offer(settings.WithExecutor(executorChoice), role); err != nil || offer.Limit == nil {
			return err
		}
	}
	return nil
}
