package remote

import (
	"fmt"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
)

// Key names a piece of work that only one clone should pay for.
type Key string

// The work that is not a task.
const (
	Gate     Key = "gate" // the active phase's checks and its review
	Review   Key = "review"
	Planning Key = "planning"
	trialKey Key = "trial"
)

const taskPrefix = "tasks/"

// Task returns the key of a task.
func Task(id string) Key { return Key(taskPrefix + branch.Escape(id)) }

func (r *Remote) ref(key Key) string { return branch.RefName("claims", r.Branch) + "/" + string(key) }

// Claim is a clone's word that it is at some work.
type Claim struct {
	Key   Key
	Clone Clone
	Until time.Time
	// Kept is true if the work is done, and waits in that clone between runs.
	Kept bool

	hash string
}

const (
	subjectPrefix = "kelix-claim"
	stateWorking  = "working"
	stateKept     = "kept"
)

func (c Claim) subject() string {
	state := stateWorking
	if c.Kept {
		state = stateKept
	}
	return fmt.Sprint(subjectPrefix, " ", c.Clone.ID, " ", c.Until.UTC().Format(time.RFC3339Nano), " ", state, " ", c.Clone.Host)
}

// refuseNewer looks for the subject "kelix-claim/N", by which a later format N
// keeps its claims from being taken over.
func refuseNewer(name string, ref Ref) error {
	var format int
	_, _ = fmt.Sscanf(ref.Subject, subjectPrefix+"/%d", &format) // format 1 has no number
	if format > config.Format {
		return fault.Newer("the claim "+name, format, config.Format)
	}
	return nil
}

// parseClaim takes a ref that it cannot read for a claim that has run out.
func parseClaim(key Key, ref Ref) Claim {
	claim := Claim{Key: key, hash: ref.Hash}
	if words := strings.Fields(ref.Subject); len(words) >= 4 && words[0] == subjectPrefix {
		claim.Clone, claim.Kept = Clone{ID: words[1], Host: strings.Join(words[4:], " ")}, words[3] == stateKept
		claim.Until, _ = time.Parse(time.RFC3339Nano, words[2])
	}
	return claim
}
