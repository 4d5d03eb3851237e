// Package notify tells the owner's channels what needs them, and what a run
// has done. Every message goes through an outbox on disk, so a run never
// waits for a channel, and a later run sends what an earlier one could not.
package notify

import (
	"crypto/rand"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"kelix/adapters/store"
	"kelix/loop/secret"
	"kelix/planning"
)

// topic is the "event" of a message.
type topic string

const (
	blocked     topic = "blocked"
	question    topic = "question"
	held        topic = "held"
	phaseClosed topic = "phase_closed"
	budget      topic = "budget"
	login       topic = "login"
	landed      topic = "landed"
	findings    topic = "findings"
	testTopic   topic = "test"
)

func (t topic) needsOwner() bool {
	return t != landed && t != findings && t != phaseClosed && t != testTopic
}

// message is one thing to tell. Its JSON is a promise to scripts: fields may
// be added, never removed.
type message struct {
	Version int                `json:"version"`
	ID      string             `json:"id"` // the same on every try
	Time    time.Time          `json:"time"`
	Event   topic              `json:"event"`
	Kind    string             `json:"kind,omitempty"`
	Project string             `json:"project"`
	Branch  string             `json:"branch"`
	Task    string             `json:"task,omitempty"`
	Phase   string             `json:"phase,omitempty"`
	Text    string             `json:"text"`
	Hint    string             `json:"hint,omitempty"`
	Command string             `json:"command,omitempty"`
	Until   time.Time          `json:"until,omitzero"`
	Count   int                `json:"count,omitempty"`
	Landed  []store.LandedTask `json:"landed,omitempty"`
	// Attention is that of a report on the run.
	Attention []rankedTask `json:"attention,omitempty"`

	lines []string // that follow the text, once it is prepared
}

// Origin is the project that messages are about.
type Origin struct {
	Root    string
	Name    string
	Branch  string
	Flags   string // that aim a command at the branch
	Secrets secret.Set
}

// In bytes. A heading and a hint fit every channel, however they are escaped.
const (
	longestName = 80
	longestHint = 400
	longestText = 8000
)

// prepareMessage makes a message fit to leave the machine.
func (o Origin) prepareMessage(m message) message {
	m.Version, m.ID, m.Time = 1, rand.Text(), time.Now().UTC().Truncate(time.Second)
	if m.Command != "" {
		aim := strings.NewReplacer(m.Command, m.Command+o.Flags)
		m.Text, m.Hint, m.Command = aim.Replace(m.Text), aim.Replace(m.Hint), m.Command+o.Flags
	}
	m.Project, m.Branch = o.clean(o.Name, longestName), o.clean(o.Branch, longestName)
	m.Task, m.Phase = o.clean(m.Task, longestName), o.clean(m.Phase, longestName)
	m.Text, m.Hint, m.Command = o.clean(m.Text, longestText), o.clean(m.Hint, longestHint), o.clean(m.Command, longestText)
	for _, line := range m.lines {
		if line = "\n" + o.clean(line, longestText); len(m.Text+line) <= longestText {
			m.Text += line
		}
	}
	return m
}

// clean returns one line with no secret, no mention and nothing invisible. It
// scrubs before it cuts, since half a secret would not be recognised.
func (o Origin) clean(text string, limit int) string {
	const emojiJoiner = '\u200d'
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) && r != emojiJoiner {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "?")))
	return planning.OneLine(breakMentions(o.Secrets.Scrub(text)), limit)
}

// zeroWidthSpace is a space of no width, which keeps a service from reading what is on
// its two sides as one thing.
const zeroWidthSpace = "\u200b"

// breakMentions breaks the mentions and the disguised links of the chat services. It
// is done for every channel, since a webhook or a command may pass text on.
func breakMentions(text string) string {
	marks := []string{"@everyone", "@here", "@channel", "@all", "<!", "<@", "<#", "<at", "<http", "]("}
	var out strings.Builder
	for i, r := range text {
		out.WriteRune(r)
		for _, mark := range marks {
			if text[i] == mark[0] && strings.EqualFold(text[i:min(i+len(mark), len(text))], mark) {
				out.WriteString(zeroWidthSpace)
			}
		}
	}
	return out.String()
}

func (m message) heading() string { return "kelix: " + m.Project + " (" + m.Branch + ")" }
