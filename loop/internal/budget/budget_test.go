package budget

import (
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
)

// memoryAccounts gives out copies, as a store on disk does.
type memoryAccounts struct{ account ledger.Account }

func (m *memoryAccounts) Account() (ledger.Account, error) {
	account := m.account
	account.Limits = maps.Clone(account.Limits)
	return account, nil
}

func (m *memoryAccounts) UpdateAccount(update func(*ledger.Account)) error {
	account, err := m.Account()
	update(&account)
	m.account = account
	return err
}

func newBudget(account ledger.Account) *Budget {
	return New(&memoryAccounts{account}, &project.Project{}, func(config.Agent) site.Description { return site.Description{} })
}

func threeCallsADay() config.Config {
	return config.Parse("kelix.toml", "[budget]\nper_day_calls = 3\n")
}

func reserve(t *testing.T, b *Budget) *Reservation {
	t.Helper()
	r, offer, err := b.Reserve(threeCallsADay(), config.Executor)
	if r == nil {
		t.Fatalf("no reservation: %+v, %v", offer, err)
	}
	return r
}

func TestWorkersGetNoMoreCallsThanTheCap(t *testing.T) {
	b := newBudget(ledger.Account{})
	reserve(t, b).Release() // one that was never started costs nothing
	var started atomic.Int32
	var workers sync.WaitGroup
	for range 16 {
		workers.Go(func() {
			if r, _, _ := b.Reserve(threeCallsADay(), config.Executor); r != nil && r.Start(nil) == nil {
				started.Add(1)
				r.Release()
			}
		})
	}
	if workers.Wait(); started.Load() != 3 {
		t.Errorf("%d calls started, want 3", started.Load())
	}
}

// With an end in the past, loop --wait would spin instead of sleeping.
func TestADayThatIsOnlyReservedEndsInTheFuture(t *testing.T) {
	b, now := newBudget(ledger.Account{}), time.Now()
	for range 3 {
		reserve(t, b)
	}
	if offer, err := b.Offer(threeCallsADay(), config.Reviewer); err != nil || offer.Limit == nil || !offer.Limit.Until.After(now) {
		t.Errorf("the limit is %+v, %v; want one that lasts until midnight", offer.Limit, err)
	}
}

func TestACallThatEndsWellKeepsAnotherWorkersLimit(t *testing.T) {
	expired := map[string]ledger.Limit{threeCallsADay().For(config.Executor).Identity(): {InARow: 1}}
	b := newBudget(ledger.Account{Limits: expired})
	limited, fine := reserve(t, b), reserve(t, b)
	for _, err := range []error{
		limited.Start(nil), fine.Start(nil),
		limited.Settle(site.Result{Ending: site.Limited, Until: time.Now().Add(time.Hour)}), fine.Settle(site.Result{Ending: site.Done}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if offer, err := b.Offer(threeCallsADay(), config.Executor); err != nil || offer.Limit == nil {
		t.Errorf("the limit is forgotten: %+v, %v", offer, err)
	}
}
