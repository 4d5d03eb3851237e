// Package budget reserves calls of agents against the caps in [budget] and the agents' own
// usage limits, and enters what the calls use. Any goroutine may use it.
//
// The caps for a day and for a task are decided in project/budget.go, since status shows them too.
package budget

import (
	"sync"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
)

// Accounts keeps what the clone's agents have used.
type Accounts interface {
	Account() (ledger.Account, error)
	UpdateAccount(update func(*ledger.Account)) error
}

// Agents chooses among a role's agents, within the day's caps.
type Agents interface {
	Available(v *project.View, role config.Role, now time.Time, limited map[string]bool, reserved int) (config.Agent, *ledger.Limit)
}

// Budget is one run's.
type Budget struct {
	accounts Accounts
	agents   Agents
	describe func(config.Agent) site.Description

	mu        sync.Mutex
	spent     ledger.Usage    // by this run
	today     ledger.Usage    // as the account last had it
	reserved  int             // calls that are about to be made, or are running
	unstarted int             // of those, the ones that the account does not have yet
	limited   map[string]bool // agents that this run has found limited since one last worked
}

// New returns the budget of a run that has spent nothing.
func New(accounts Accounts, agents Agents, describe func(config.Agent) site.Description) *Budget {
	return &Budget{accounts: accounts, agents: agents, describe: describe, limited: map[string]bool{}}
}

// Offer is what the budget says to a call at one moment.
type Offer struct {
	Agent      config.Agent
	Limit      *ledger.Limit // that has to be waited out first
	IsRunSpent bool
	// IsNearCap is set if the calls that are running may well use up a cap in dollars.
	IsNearCap bool
}

// Offer reserves nothing.
func (b *Budget) Offer(c config.Config, role config.Role) (Offer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.offer(c, role)
}

func (b *Budget) offer(c config.Config, role config.Role) (Offer, error) {
	account, err := b.accounts.Account()
	offer := Offer{IsRunSpent: project.Reached(b.spent.Charged(), c.Budget.RunUSD)}
	offer.Agent, offer.Limit = b.agents.Available(&project.View{Config: c, Account: account}, role, time.Now(), b.limited, b.unstarted)
	offer.IsNearCap = b.reserved > 0 && c.Budget.RunUSD+c.Budget.DayUSD > 0 && b.describe(offer.Agent).Prices && b.isNearCap(c.Budget, account)
	return offer, err
}

// isNearCap counts the running calls at the average, since an agent gives its price only
// at its end. Until there is an average, they run one at a time.
func (b *Budget) isNearCap(caps config.Budget, account ledger.Account) bool {
	ended := account.Total.Calls - (b.reserved - b.unstarted)
	expected := float64(b.reserved) * account.Total.Charged() / float64(max(ended, 1))
	return ended <= 0 || project.Reached(b.spent.Charged()+expected, caps.RunUSD) || project.Reached(account.Today(time.Now()).Charged()+expected, caps.DayUSD)
}

// Reserve counts a call from the moment that it is decided on, so that no other worker
// decides on the same last one. If no call may be made, it returns nil and the reason.
func (b *Budget) Reserve(c config.Config, role config.Role) (*Reservation, Offer, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	offer, err := b.offer(c, role)
	if err != nil || offer.IsRunSpent || offer.Limit != nil {
		return nil, offer, err
	}
	b.reserved, b.unstarted = b.reserved+1, b.unstarted+1
	return &Reservation{Role: role, Agent: offer.Agent, budget: b, caps: c.Budget}, offer, nil
}

// Spent returns what the run has used so far.
func (b *Budget) Spent() ledger.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// RetryLimited lets agents be called again in this run once their limits are over.
func (b *Budget) RetryLimited() {
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(b.limited)
}
