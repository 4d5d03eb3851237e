// Package stream reads the JSON lines that agents print: what they are doing,
// what they have used, and how they ended. An ending comes only from an agent's
// own error events, never from what its model said or a tool printed.
package stream

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"kelix/loop/config"
	"kelix/loop/ledger"
)

// Report is what a stream has said so far.
type Report struct {
	Events  int // that the reader knows
	Usage   ledger.Usage
	Split   Split
	Context int    // tokens in its latest exchange with the model, where it says
	Text    string // the model's last words
	// Final is true while the agent has nothing more to do, and should exit.
	Final bool
	// Failure is the last error that nothing has made good since.
	Failure *Failure
	// Activity lists what the agent has begun to do, for the caller to take.
	Activity []string
}

// Split counts those of a usage's tokens that have a price of their own. The rest are plain input.
type Split struct{ Cached, CacheWrite, Output int }

func (s *Split) add(cached, cacheWrite, output int) {
	*s = Split{max(s.Cached+cached, 0), max(s.CacheWrite+cacheWrite, 0), max(s.Output+output, 0)}
}

// UsageAt returns the usage at the owner's price, if there is one and the agent has given none.
func (r *Report) UsageAt(price *config.Price) ledger.Usage {
	usage, s := r.Usage, r.Split
	if price == nil || usage.Priced || usage.Tokens == 0 {
		return usage
	}
	input := max(usage.Tokens-s.Cached-s.CacheWrite-s.Output, 0)
	millionths := float64(input)*price.Input + float64(s.Cached)*price.Cached + float64(s.CacheWrite)*price.CacheWrite + float64(s.Output)*price.Output
	return usage.Plus(ledger.Usage{USD: millionths / 1e6, Priced: true})
}

// Failure is an error event.
type Failure struct {
	Message string
	Kind    Kind // Unknown leaves it to the status and the message
	Status  int  // of HTTP
	Until   time.Time
}

// Reader takes one line of an agent's stdout, and reports whether it knew it.
type Reader func(line []byte, report *Report) bool

// decode tolerates a field of an unexpected type, as a newer agent may send.
func decode[T any](line []byte) (event T, ok bool) {
	err := json.Unmarshal(line, &event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return event, err == nil || mistyped
}

// tokenCount is a number of tokens. A negative one, which would give budget back,
// is of the wrong type and so reads as 0.
type tokenCount = uint32

// toolInput holds the arguments that say what a tool works on.
type toolInput struct {
	FilePath      string `json:"file_path"`
	FilePathCamel string `json:"filePath"`
	Command, Cmd  string
	Pattern       string
	Path          string
}

func (r *Report) recordToolUse(tool string, input toolInput) {
	target := cmp.Or(input.FilePath, input.FilePathCamel, input.Command, input.Cmd, input.Pattern, input.Path)
	r.Activity, r.Failure = append(r.Activity, strings.TrimSpace(tool+" "+target)), nil
}
