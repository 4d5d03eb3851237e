package loop

import (
	"context"
	"fmt"
	"time"

	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/project"
)

// allowance returns what the next call may cost, or 0 for any amount.
func (c *call) allowance() float64 {
	budget, account := c.view.Config.Budget, c.view.Account
	caps := [][2]float64{{budget.RunUSD, c.summary.Spent.Charged()}, {budget.DayUSD, c.today.Charged()}}
	if c.role == config.Executor { // finished work is not lost for want of its review
		caps = append(caps, [2]float64{budget.TaskUSD, account.Task(c.task).Charged()})
	}
	least := 0.0
	for _, each := range caps {
		if left := each[0] - each[1]; left > 0 && (least == 0 || left < least) {
			least = left
		}
	}
	return least
}

func (r *runner) callable(v *project.View, role config.Role) (config.Agent, *ledger.Limit) {
	return r.Available(v, role, time.Now(), r.limited, r.unpaid)
}

// isCrowded reports whether the calls that are running may well use up a cap in
// dollars. An agent gives its price only at its end, so they count at the
// average, and until there is one they run one at a time.
func (r *runner) isCrowded(v *project.View, agent config.Agent) bool {
	budget, total := v.Config.Budget, v.Account.Total
	if r.calls == 0 || budget.RunUSD+budget.DayUSD == 0 || !r.Agent.Describe(agent).Prices {
		return false
	}
	ended := total.Calls - (r.calls - r.unpaid)
	expected := float64(r.calls) * total.Charged() / float64(max(ended, 1))
	return ended <= 0 || project.Reached(r.summary.Spent.Charged()+expected, budget.RunUSD) || project.Reached(v.Account.Today(time.Now()).Charged()+expected, budget.DayUSD)
}

// halt ends a run from inside a step, with nothing charged.
type halt struct{ ending Ending }

func (halt) Error() string { return "the run has ended" }

// pause ends the run at a limit, or sleeps until it lifts.
func (r *runner) pause(ctx context.Context, role config.Role, limit ledger.Limit) error {
	trouble := event.Trouble{Kind: event.UsageLimit, Role: string(role), Cause: limit.Reason, Until: limit.Until}
	orElse := ", and kelix resume tries again now"
	if limit.InARow == 0 { // only an agent's own limits are counted
		trouble.Kind, orElse = event.DayBudget, ""
	}
	r.report(trouble)
	if !r.options.Wait {
		return fault.New(fault.Later, limit.Reason,
			fmt.Sprintf("no attempt was charged, and no agent is called before %s; loop --wait sleeps until then%s", limit.Until.Local().Format(event.TimeFormat), orElse))
	}
	if err := r.conclude(); err != nil {
		return err
	}
	r.report(event.Waiting{Until: limit.Until, Reason: limit.Reason})
	clear(r.limited)
	// Looking again sees a stop, a resume or a raised cap, and a machine that slept.
	for time.Now().Before(limit.Until) && !r.Checkout.Stopped() {
		r.aside(func() {
			select {
			case <-ctx.Done():
			case <-time.After(min(time.Second, time.Until(limit.Until))):
			}
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var v project.View
		var err error
		if v.Config, err = r.ConfigAt(r.Branch.Base); err == nil {
			v.Account, err = r.Store.Account()
		}
		if _, still := r.Available(&v, role, time.Now(), nil, r.unpaid); err != nil || still == nil {
			return err
		}
	}
	return nil
}
