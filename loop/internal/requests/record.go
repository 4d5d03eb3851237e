package requests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/remote"
	"kelix/planning"
)

// branchKey is that of the one request that is not a task's.
const branchKey = "branch"

func taskKey(id string) string { return "tasks/" + branch.Escape(id) }

// record is what all clones know of a request. It is the message of a commit whose tree
// and parents keep the work from git gc.
type record struct {
	Task        string `json:"task,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Work is the task's whole change, as it was verified.
	Work     ledger.Candidate `json:"work,omitzero"`
	Raised   []string         `json:"raised,omitempty"`
	Upheaval string           `json:"upheaval,omitempty"`
	// Receipt is the file that the base has once the work is merged.
	Receipt string `json:"receipt,omitempty"`
	// IsStacked is set if the work is built on other work that was not merged.
	IsStacked bool `json:"is_stacked,omitempty"`
	// Heeded is what the work was done for, until the request has it.
	Heeded *rework                 `json:"heeded,omitempty"`
	Used   map[string]ledger.Usage `json:"used,omitempty"` // by clone

	Branch string `json:"branch"`
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	// Head is the branch's tip as kelix last pushed or saw it, which was at HeadSince.
	Head      string    `json:"head,omitempty"`
	HeadSince time.Time `json:"head_since,omitzero"`
	// Pushed is the work that the branch has, and Described that of which the request tells.
	Pushed    string `json:"pushed,omitempty"`
	Described string `json:"described,omitempty"`
	// KeepsHistory is set once people have asked for rework or pushed. The branch then only grows.
	KeepsHistory bool `json:"keeps_history,omitempty"`
	// HasPeoplesWork is set once they have pushed, and PeoplesFiles lists what they have changed.
	HasPeoplesWork bool     `json:"has_peoples_work,omitempty"`
	PeoplesFiles   []string `json:"peoples_files,omitempty"`

	// Heard identifies the comments and the red CI runs that have been dealt with.
	Heard     []string `json:"heard,omitempty"`
	RedRounds int      `json:"red_rounds,omitempty"`
	Due       *rework  `json:"due,omitempty"`
	Answer    *answer  `json:"answer,omitempty"`
	// IsClosed is set for a task's request that was closed without a merge. The record stays, since people can reopen it.
	IsClosed bool `json:"is_closed,omitempty"`
	// Declined is for the request that is not a task's. It identifies what that
	// held when it was closed, so that the same is not offered again.
	Declined string `json:"declined,omitempty"`

	key  string
	hash string // of its commit; "" if the remote has none
}

// rework is why a task has to run again while its request stays.
type rework struct {
	ID string `json:"id"`
	// From is the branch's tip that it starts from.
	From string `json:"from,omitempty"`
	// IsReplay is set if the same work only has to go onto the base.
	IsReplay bool     `json:"is_replay,omitempty"`
	Words    []string `json:"words,omitempty"` // for the agent
	Heard    []string `json:"heard,omitempty"` // what those come from
	// Task is the one that was added for it, where the request has many.
	Task string `json:"task,omitempty"`
	// IsGivenUp is set once the request has been told that the task is blocked.
	IsGivenUp bool `json:"is_given_up,omitempty"`
}

// isAskedFor tells the rework that people's words or red CI have started from that for a conflict or a new title.
func (w *rework) isAskedFor() bool { return w != nil && len(w.Heard) > 0 }

// isFor reports whether the record stands for the work of the task as that is now worded.
func (r *record) isFor(task *planning.TaskStatus) bool {
	return task != nil && !r.IsClosed && task.ID == r.Task && r.Fingerprint == planning.Fingerprint(task.Title)
}

const recordSubject = "kelix-request/%d"

func (q *Requests) load(key string) (*record, error) {
	return q.read(key, q.Git.Remote.Refs(q.Git.Remote.RecordPrefix())[key])
}

func (q *Requests) loadAll() (records map[string]*record, err error) {
	records = map[string]*record{}
	for key, hash := range q.Git.Remote.Refs(q.Git.Remote.RecordPrefix()) {
		if records[key], err = q.read(key, hash); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (q *Requests) read(key, hash string) (*record, error) {
	r := &record{key: key, hash: hash}
	if hash == "" {
		return r, nil
	}
	commit, err := q.Repo.ReadCommit(hash)
	if err != nil {
		return nil, err
	}
	ref, format := q.Git.Remote.RecordPrefix()+key, 0
	subject, text, _ := strings.Cut(commit.Message, "\n")
	if _, _ = fmt.Sscanf(subject, recordSubject, &format); format > config.Format { // 0 for any other subject
		return nil, fault.Newer("the record "+ref, format, config.Format)
	}
	if format == 0 || json.Unmarshal([]byte(text), r) != nil || r.Branch == "" {
		return nil, fault.New(fault.Owner, "the record "+ref+" on "+q.Git.Remote.Name+" cannot be read",
			fmt.Sprintf("close its request, and delete it with git push %s :%s; that work is then offered anew", q.Git.Remote.Name, ref))
	}
	return r, nil
}

// save replaces the record, and in the same step any other refs.
func (q *Requests) save(r *record, with ...remote.Update) error { return q.replace(r, with, nil) }

func (q *Requests) replace(r *record, with []remote.Update, claims []remote.Key) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	parents := []string{cmp.Or(r.Work.Commit, r.Head)}
	if r.Head != "" && r.Head != parents[0] {
		parents = append(parents, r.Head)
	}
	tree := r.Work.Tree
	if tree == "" {
		if tree, err = q.Repo.Tree(parents[0]); err != nil {
			return err
		}
	}
	hash, err := q.Repo.Draft(tree, fmt.Sprintf(recordSubject+"\n\n%s\n", config.Format, text), parents...)
	if err != nil {
		return err
	}
	own := remote.Update{Ref: q.Git.Remote.RecordPrefix() + r.key, Old: r.hash, New: hash, HasCode: len(claims) > 0}
	if err = q.Git.Remote.Replace(append(with, own), claims...); err == nil {
		r.hash = hash
	}
	return err
}

// remove deletes the record, and in the same step any other refs.
func (q *Requests) remove(r *record, with ...remote.Update) error {
	return q.Git.Remote.Replace(append(with, remote.Update{Ref: q.Git.Remote.RecordPrefix() + r.key, Old: r.hash}))
}

// moveBranch is the update that takes a request's branch from where it was last seen.
func (q *Requests) moveBranch(r *record, to string) remote.Update {
	return remote.Update{Ref: "refs/heads/" + r.Branch, Old: q.Git.Remote.Head(r.Branch), New: to}
}

// removeMerged also deletes the branch, unless somebody has pushed to it since.
func (q *Requests) removeMerged(r *record) error {
	if r.Head != "" && q.Git.Remote.Head(r.Branch) == r.Head {
		if err := q.remove(r, q.moveBranch(r, "")); !fault.Is(err, fault.Owner) { // a rule may forbid that
			return err
		}
	}
	return q.remove(r)
}
