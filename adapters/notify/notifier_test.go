package notify

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"kelix/adapters/store"
	"kelix/loop"
	"kelix/loop/config"
	"kelix/loop/event"
	"kelix/loop/fault"
	"kelix/planning"
)

// clone plays runs that share an outbox.
type clone struct {
	*testing.T
	local    store.Store
	settings config.Notify
	hook     *standIn
}

func newClone(t *testing.T) clone {
	t.Parallel()
	hook := serve(t, asWebhook)
	return clone{t, store.Store{Dir: t.TempDir()}, config.Notify{"webhook": hook.url}, hook}
}

func (c clone) notifier() *Notifier {
	return New(c.local, Origin{Name: "shop", Branch: "main"}, channelsTo(c.settings))
}

// run is one in which the causes stand.
func (c clone) run(causes ...string) []Ailment {
	var blockers []planning.Blocker
	for _, cause := range causes {
		blockers = append(blockers, planning.Blocker{Cause: cause})
	}
	n := c.notifier()
	n.Watch(blockers)
	n.Prune()
	return n.End(c.Context(), loop.Summary{Ending: loop.NeedsOwner}, nil)
}

func (c clone) play(err error, events ...event.Event) {
	n := c.notifier()
	for _, e := range events {
		n.Record(event.OfWorker{Worker: 1, Event: e})
	}
	n.End(c.Context(), loop.Summary{}, err)
}

func (c clone) expect(s *standIn, want ...string) {
	c.Helper()
	if diff := cmp.Diff(want, s.take()); diff != "" {
		c.Fatal(diff)
	}
}

func TestAnIdleRunWritesNothing(t *testing.T) {
	c := newClone(t)
	c.run()
	if files, _ := os.ReadDir(c.local.Dir); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestAChannelThatIsDownKeepsItsOrder(t *testing.T) {
	c := newClone(t)
	other := serve(t, fakeHandlers["slack"])
	c.settings["slack"] = other.url
	for _, status := range []int{503, 400, 400, 400, 400, 400, 400, 400} {
		c.hook.setHandler(refusing(status, "no"))
		if ailments := c.run("a", "b", "c"); len(ailments) != 1 || !strings.Contains(ailments[0].Text, "next run: 3") {
			t.Fatalf("got %v", ailments)
		}
	}
	c.hook.setHandler(asWebhook)
	if ailments := c.run("a", "b", "c", "d"); len(ailments) > 0 || len(other.take()) != 4 {
		t.Errorf("the other channel was repeated, or %v remain", ailments)
	}
	c.expect(c.hook, "a", "b", "c", "d")
}

func TestARefusedMessageIsPassed(t *testing.T) {
	c := newClone(t)
	c.hook.setHandler(func(w http.ResponseWriter, r *http.Request, body []byte) string {
		if strings.Contains(string(body), "poison") {
			return refuse(w, http.StatusBadRequest, "no")
		}
		return asWebhook(w, r, body)
	})
	for range refusalsBeforeSkip {
		c.run("poison", "a")
	}
	c.expect(c.hook, "a")
	if ailments := c.run("poison", "a"); len(ailments) != 1 || !strings.Contains(ailments[0].Text, "given up on") {
		t.Errorf("got %v", ailments)
	}
}

func TestABriefRateLimitIsWaitedOut(t *testing.T) {
	c := newClone(t)
	var calls atomic.Int32
	c.hook.setHandler(func(w http.ResponseWriter, r *http.Request, body []byte) string {
		if calls.Add(1) == 2 {
			w.Header().Set("Retry-After", "0.01")
			return refuse(w, http.StatusTooManyRequests, "")
		}
		return asWebhook(w, r, body)
	})
	c.run("a", "b", "c")
	c.expect(c.hook, "a", "b", "c")
}

func TestALaterChannelGetsOnlyWhatStands(t *testing.T) {
	c := newClone(t)
	c.run("gone", "stands")
	c.play(nil, event.Landed{Task: "T1", Title: "one"}, event.PhaseClosed{Phase: "P1"}, event.Landed{Task: "T2", Title: "two"})
	c.expect(c.hook, "gone", "stands", "phase P1 closed", "landed T1: one; T2: two")
	later := serve(t, fakeHandlers["ntfy"])
	c.settings["ntfy"] = later.url
	c.run("stands")
	c.expect(later, "kelix: shop (main)\nstands")
	c.expect(c.hook)
}

func TestTroubleIsNewsWhenItComesBack(t *testing.T) {
	c := newClone(t)
	later, noon := fault.New(fault.Later, "wait", ""), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	limit := func(after time.Duration) event.Event {
		return event.Trouble{Kind: event.UsageLimit, Role: "reviewer", Cause: "limit " + after.String(), Until: noon.Add(after)}
	}
	c.play(later, limit(0))
	c.play(later, event.AgentEnded{Role: "reviewer", Ending: "limited"}, limit(time.Minute))
	c.play(later, event.AgentEnded{Role: "executor", Ending: "done"}, limit(time.Minute))
	c.expect(c.hook, "limit 0s")
	c.play(later, event.AgentEnded{Role: "reviewer", Ending: "done"}, limit(time.Hour))
	c.play(later, limit(24*time.Hour))
	c.expect(c.hook, "limit 1h0m0s", "limit 24h0m0s")

	broken := fault.New(fault.Setup, "no agent", "install it")
	for _, err := range []error{broken, broken, later, broken, nil, broken} {
		c.play(err)
	}
	c.expect(c.hook, "the run ended early: no agent", "the run ended early: no agent")
}

func TestOverlappingRunsSendOnce(t *testing.T) {
	c := newClone(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { c.run("a", "b", "c") })
	}
	runs.Wait()
	c.expect(c.hook, "a", "b", "c")
}

func TestFloodsAndQueuesAreBounded(t *testing.T) {
	c := newClone(t)
	var causes []string
	for i := range 500 {
		causes = append(causes, fmt.Sprint("cause ", i))
	}
	c.run(causes...)
	c.run(causes...)
	c.expect(c.hook, append(causes[:10], "more things need you: 490")...)

	var q store.Queue
	enqueue(&q, message{ID: "asked", Event: question})
	for range 2 * mostQueued {
		enqueue(&q, message{Event: landed})
	}
	if len(q.Letters) != mostQueued || q.Letters[0].ID != "asked" || q.Dropped != mostQueued+1 {
		t.Errorf("%d letters from %q on, %d dropped", len(q.Letters), q.Letters[0].ID, q.Dropped)
	}
}

func TestLandingsComeWithTheirGrades(t *testing.T) {
	landings := store.Harvest{Count: 2, First: []store.LandedTask{{ID: "T1", Title: "one", Proof: "proved by TestOne"}, {ID: "T2", Title: "two"}}}
	if got := landedMessage(landings).Text; got != "landed T1: one (proved by TestOne); T2: two" {
		t.Errorf("the message is %q", got)
	}
}
