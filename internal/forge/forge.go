// Package forge declares what kelix needs of a code host: its pull requests, the words
// and the CI results on them, and its issues. The clients are in adapters/forge.
package forge

import (
	"context"
	"errors"
)

// Forge is one repository on a code host, as the owner of a token sees it.
//
// A forge that does not answer, or limits the rate for long, gives a fault for later. One
// that refuses the token or lacks the repository gives a fault of the set-up.
type Forge interface {
	Requests
	Discussions
	Issues
}

// Requests are those into the repository from the one that kelix pushes to, which may be a
// fork. Requests from any other repository are never returned, whatever their branch's name.
type Requests interface {
	// OpenRequests lists all that are open into a base branch.
	OpenRequests(ctx context.Context, base string) ([]Request, error)
	// LatestRequest returns the newest from a branch into a base, open or not, or ErrNotFound.
	// An older one that has been reopened comes first.
	LatestRequest(ctx context.Context, base, branch string) (Request, error)
	// Request returns one by its number, or ErrNotFound.
	Request(ctx context.Context, number int) (Request, error)
	// Create opens a request with the Branch, Base, Title and Body. If one is open for
	// that branch already, it returns that one, unchanged.
	Create(ctx context.Context, r Request) (Request, error)
	// Update gives an open request the Title and the Body. A draft stays a draft.
	Update(ctx context.Context, r Request) error
	// Merge merges or enqueues a request, if its branch is still at Head, in a way that the
	// repository allows. It never uses an administrator's right to pass over a rule.
	// It returns ErrForbidden or ErrNotKnownYet if that cannot be done now.
	Merge(ctx context.Context, r Request) error
	// LongestBody is how many bytes a body or a comment may have.
	LongestBody() int
}

// Discussions are what people and CI say of a request.
type Discussions interface {
	// Comments returns the comments, the submitted reviews that have not been dismissed, and
	// those reviews' comments on lines, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// AddComment writes a comment on a request.
	AddComment(ctx context.Context, number int, text string) error
	// Jobs returns the latest result of each CI job on a commit, without its Output.
	Jobs(ctx context.Context, commit string) ([]Job, error)
	// JobOutput returns the end of what a job printed, or else its description.
	JobOutput(ctx context.Context, job Job) (string, error)
	// CanWrite reports whether a login may push to the repository.
	CanWrite(ctx context.Context, login string) (bool, error)
}

// Issues are the repository's own, and never its requests.
type Issues interface {
	// LabelledIssues lists the open ones with a label, oldest first.
	LabelledIssues(ctx context.Context, label string) ([]Issue, error)
	// Labelling says how an issue came by a label that it has.
	Labelling(ctx context.Context, number int, label string) (Labelling, error)
}

// The errors that callers branch on.
var (
	ErrNotFound    = errors.New("the forge has no such request")
	ErrForbidden   = errors.New("the forge's rules do not allow the merge now")
	ErrNotKnownYet = errors.New("the forge has yet to work out whether the request can be merged")
)

// RequestState says whether a request still waits.
type RequestState string

// The states of a request.
const (
	Open   RequestState = "open"
	Merged RequestState = "merged"
	Closed RequestState = "closed" // without a merge
)

// Request is a pull request, or a merge request as GitLab has it.
type Request struct {
	Number       int
	URL          string // for people
	Branch, Base string
	Head         string // the commit that the forge last saw on the branch
	Title        string // without a draft's prefix
	Body         string
	State        RequestState
	IsDraft      bool
}

// Verdict is what a review concludes.
type Verdict string

// The verdicts. A plain comment has none.
const (
	Approves     Verdict = "approves"
	WantsChanges Verdict = "wants changes"
)

// Comment is something that one person has said on a request.
type Comment struct {
	ID     string // unique in its request, also between comments and reviews
	Author string // a login; "" for a deleted user
	Text   string
	// Verdict is a review's, and its comments on lines have it too.
	Verdict Verdict
	File    string
	Line    int // 0 if it is on no line
}

// JobState is how a CI job stands.
type JobState string

// The states of a job.
const (
	Pending JobState = "pending"
	Passed  JobState = "passed"
	Failed  JobState = "failed"
	// Skipped is for a job that counts neither way, such as one that is allowed to fail.
	Skipped JobState = "skipped"
	// Cancelled is not green, and yet nothing in the code is to blame.
	Cancelled JobState = "cancelled"
)

// Job is a commit status, a check run or a pipeline's job.
type Job struct {
	ID          string // by which its client finds its output
	Name        string
	State       JobState
	Description string
	URL         string
}

// Issue is an open issue.
type Issue struct {
	Number      int
	URL         string
	Author      string
	Title, Body string
	// Version differs after each change to the issue or its labels.
	Version string
}

// Labelling is the last time that a label was put on an issue.
type Labelling struct {
	By string
	// IsEditedSince is true if the forge says that the title or the body has changed since.
	IsEditedSince bool
}
