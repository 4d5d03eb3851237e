package notify

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"kelix/loop/config"
)

// sendTimeout is how long one message may take.
const sendTimeout = 10 * time.Second

// Channel is one place that the owner wants messages in.
type Channel struct {
	service
	// Variable names the environment variable that holds its URL, if one does.
	Variable string
	target   string   // its URL, or its command
	env      []string // the variables of all the channels, for a command
}

// Channels returns those that the config sets.
func Channels(settings config.Notify, getenv func(string) string) []Channel {
	var channels []Channel
	var env []string
	for _, s := range services {
		c := Channel{service: s, target: settings[s.name]}
		if c.target == "" {
			continue
		}
		if name := config.VariableIn(c.target); name != "" && !c.isCommand() {
			c.Variable, c.target = name, strings.TrimSpace(getenv(name))
			env = append(env, name+"="+c.target)
		}
		channels = append(channels, c)
	}
	for i := range channels {
		channels[i].env = env
	}
	return channels
}

// Name returns the channel's key under [notify].
func (c Channel) Name() string { return c.name }

func (c Channel) isCommand() bool { return c.name == config.NotifyCommand }

// Unusable says why nothing can be sent to the channel from this process, or is "".
func (c Channel) Unusable() string {
	switch {
	case c.Variable == "" || config.IsURL(c.target):
		return ""
	case c.target == "":
		return fmt.Sprintf("$%s is not set; set it where kelix runs, which for cron is in the crontab", c.Variable)
	}
	return fmt.Sprintf("$%s holds no URL; it must start with https:// or http://", c.Variable)
}

// Secrets returns the channel's URL, and the parts of it that are too long to
// be ordinary words.
func (c Channel) Secrets() []string {
	const shortestToken = 16
	if c.isCommand() || c.Unusable() != "" {
		return nil
	}
	return c.urlParts(shortestToken)
}

// urlParts returns the URL and its parts, longest first.
func (c Channel) urlParts(shortest int) []string {
	parsed, err := url.Parse(c.target)
	if err != nil {
		return []string{c.target}
	}
	password, _ := parsed.User.Password()
	parts := strings.FieldsFunc(parsed.RequestURI()+"/"+parsed.Path, func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	parts = slices.DeleteFunc(append(parts, password, parsed.RequestURI()), func(part string) bool { return len(part) < shortest })
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	return append([]string{c.target}, parts...)
}

// failure is why a message was not sent.
type failure struct {
	cause   string
	reply   string        // by the other side, and not yet scrubbed
	refused bool          // the message itself may be to blame
	wait    time.Duration // that the service asks for
}

// send makes one try. The cause of its failure is free of secrets.
func (c Channel) send(ctx context.Context, from Origin, m message) *failure {
	if cause := c.Unusable(); cause != "" {
		return &failure{cause: cause}
	}
	var failed *failure
	if body, header := c.compose(m); c.isCommand() {
		failed = c.run(ctx, from.Root, body)
	} else {
		failed = c.post(ctx, body, header)
	}
	if failed != nil && strings.TrimSpace(failed.reply) != "" {
		const longest = 200
		failed.cause += ": " + from.clean(failed.reply, longest)
	}
	return failed
}

// Try sends a test message, past the outbox, and returns why that failed, or "".
func (c Channel) Try(ctx context.Context, from Origin) string {
	if failed := c.send(ctx, from, from.prepareMessage(message{Event: testTopic, Text: "This is a test: notifications reach you here."})); failed != nil {
		return failed.cause
	}
	return ""
}
