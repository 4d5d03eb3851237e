package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"golang.org/x/time/rate"
)

// Probe is what the channels' own tests need beyond a Service. Every stand-in is one.
type Probe interface {
	Service
	// Noise delivers what a bot should ignore, such as a picture or another bot's message.
	Noise(user string)
	// Unacknowledged counts the deliveries and presses that the bot still owes an answer.
	Unacknowledged() int
	// Hold refuses for rate all that is sent to one person, until it is released.
	Hold(user string) (release func())
	// Refusals counts the requests that Throttle and Hold have refused.
	Refusals() int
}

// object is JSON that a stand-in writes.
type object map[string]any

// inbox is the part that the services share: the people's messages, and the
// limits. Its lock guards the whole stand-in.
type inbox struct {
	tb         testing.TB
	mu         sync.Mutex
	messages   map[string][]*Message
	limiters   map[string]*rate.Limiter
	held       map[string]bool
	throttled  int
	refusals   int
	violations []string
}

func newInbox(tb testing.TB) *inbox {
	return &inbox{tb: tb, messages: map[string][]*Message{}, limiters: map[string]*rate.Limiter{}, held: map[string]bool{}}
}

func (b *inbox) lock() (unlock func()) {
	b.mu.Lock()
	return b.mu.Unlock
}

func (b *inbox) Messages(user string) []Message {
	defer b.lock()()
	var messages []Message
	for _, message := range b.messages[user] {
		messages = append(messages, *message)
	}
	return messages
}

func (b *inbox) Throttle(requests int) {
	defer b.lock()()
	b.throttled = requests
}

func (b *inbox) Hold(user string) func() {
	defer b.lock()()
	b.held[user] = true
	return func() {
		defer b.lock()()
		delete(b.held, user)
	}
}

func (b *inbox) Refusals() int {
	defer b.lock()()
	return b.refusals
}

func (b *inbox) Violations() []string {
	defer b.lock()()
	return slices.Clone(b.violations)
}

func (b *inbox) recordViolation(what string) { b.violations = append(b.violations, what) }

// refuses reports whether a test has asked for this request to be refused.
func (b *inbox) refuses(user string) bool {
	switch {
	case b.held[user]:
	case b.throttled > 0:
		b.throttled--
	default:
		return false
	}
	b.refusals++
	return true
}

// exceedsLimit counts a request against a limit, and notes when it is one too many.
func (b *inbox) exceedsLimit(what string, perSecond rate.Limit, burst int) bool {
	if b.limiters[what] == nil {
		b.limiters[what] = rate.NewLimiter(perSecond, burst)
	}
	if b.limiters[what].Allow() {
		return false
	}
	b.recordViolation(fmt.Sprintf("more than %v a second: %s", perSecond, what))
	return true
}

func (b *inbox) find(id string) (user string, message *Message) {
	for user, messages := range b.messages {
		if i := slices.IndexFunc(messages, func(m *Message) bool { return m.ID == id }); i >= 0 {
			return user, messages[i]
		}
	}
	return "", nil
}

func (b *inbox) buttonValue(on Message, label string) string {
	b.tb.Helper()
	for _, button := range on.Buttons {
		if button.Label == label {
			return button.Value
		}
	}
	b.tb.Errorf("no button %q among %v on the card %q", label, on.Buttons, on.Text)
	return ""
}

func config(table string, allow []string) string {
	return fmt.Sprintf("%sallow = %s\n", table, encode(append([]string{}, allow...)))
}

func encode[T object | []string](value T) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body)) // the bot may have gone
}
