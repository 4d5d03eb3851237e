package budget

import (
	"cmp"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/planning"
)

// Reservation is one call's place in the budget. One goroutine uses it at a time.
type Reservation struct {
	Role  config.Role
	Agent config.Agent
	Used  ledger.Usage // as the agent has reported it
	// MaxUSD is what the call may cost, or 0 for any amount. Start sets it.
	MaxUSD float64

	budget                *Budget
	caps                  config.Budget
	task                  *planning.TaskStatus
	account               ledger.Account // as it was when the call started
	isStarted, isReleased bool
	err                   error // the first in entering what was used
}

// Start enters the call, for a task or for none, so that a run that is killed has still paid.
func (r *Reservation) Start(task *planning.TaskStatus) error {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	r.task, r.isStarted, b.unstarted = task, true, b.unstarted-1
	r.account = r.spend(ledger.Usage{Calls: 1})
	left := []float64{r.caps.RunUSD - b.spent.Charged(), r.caps.DayUSD - b.today.Charged()}
	if r.Role == config.Executor { // finished work is not lost for want of its review
		left = append(left, r.caps.TaskUSD-r.account.Task(task).Charged())
	}
	for _, usd := range left {
		if usd > 0 && (r.MaxUSD == 0 || usd < r.MaxUSD) {
			r.MaxUSD = usd
		}
	}
	return r.err
}

func (r *Reservation) spend(used ledger.Usage) (now ledger.Account) {
	b := r.budget
	b.spent = b.spent.Plus(used)
	r.err = cmp.Or(r.err, b.accounts.UpdateAccount(func(account *ledger.Account) {
		account.Spend(time.Now(), r.task, used)
		b.today, now = account.Today(time.Now()), *account
	}))
	return now
}

// Use enters what the call has used since it started, and reports whether a cap is reached.
func (r *Reservation) Use(total ledger.Usage) (isAtCap bool) {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if total != r.Used {
		r.spend(total.Minus(r.Used))
		r.Used = total
	}
	return project.Reached(total.USD, r.MaxUSD) || project.Reached(b.spent.Charged(), r.caps.RunUSD) ||
		project.Reached(b.today.Charged(), r.caps.DayUSD) || project.Reached(b.today.Tokens, r.caps.DayTokens)
}

// GuessPrice is for an agent that was ended before it gave its price.
func (r *Reservation) GuessPrice() {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.spend(r.account.Guess(r.Used.Tokens))
}

// Settle keeps the usage limit that the call has met for later runs, or forgets one that is over.
func (r *Reservation) Settle(result site.Result) error {
	b, identity := r.budget, r.Agent.Identity()
	b.mu.Lock()
	defer b.mu.Unlock()
	if result.Ending == site.Limited {
		b.limited[identity] = true
		return cmp.Or(r.err, b.accounts.UpdateAccount(func(account *ledger.Account) {
			account.Limit(identity, r.AgentName()+" "+result.Reason, time.Now(), result.Until)
		}))
	}
	clear(b.limited)
	if _, wasLimited := r.account.Limits[identity]; !wasLimited {
		return r.err
	}
	return cmp.Or(r.err, b.accounts.UpdateAccount(func(account *ledger.Account) {
		if !account.Limits[identity].Holds(time.Now()) { // else another worker has met one meanwhile
			delete(account.Limits, identity)
		}
	}))
}

// AgentName is how messages call the agent.
func (r *Reservation) AgentName() string {
	if r.Agent.Command != "" {
		return "the agent"
	}
	return r.Agent.Adapter
}

// Release ends the reservation, whether or not the call was made.
func (r *Reservation) Release() {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if !r.isReleased {
		b.reserved--
	}
	if !r.isReleased && !r.isStarted {
		b.unstarted--
	}
	r.isReleased = true
}
