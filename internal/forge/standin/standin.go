// Package standin is a forge for tests: one model in memory, over a bare git repository on
// disk, that speaks the API of Gitea, GitHub or GitLab on loopback.
//
// The repository is Repo. Owner, Bot and Mate can write to it, and any other login can read.
// Bot has the Token, and is kelix. The methods of Forge do what people would do.
package standin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"kelix/internal/forge"
)

// The repository, and who is there at the start.
const (
	Repo     = "own/shop"
	Owner    = "own"
	Bot      = "bot"
	Mate     = "mate"
	Stranger = "stranger"
	Token    = "standin-token-0123456789abcdef"
)

// Forge is a running stand-in. It is safe for use by several goroutines.
type Forge struct {
	URL string // for [forge] url
	Dir string // the bare repository, which can be a remote as it is

	kind   string
	server *httptest.Server

	mu       sync.Mutex
	repos    []*repository // Repo, then its forks
	requests []*request
	issues   []*issue
	jobs     []*job
	users    []string
	writers  map[string]bool
	rules    Rules
	outage   Outage
	calls    Calls
	pageSize int
	lastID   int
	observe  func(Exchange)
	logStore *httptest.Server
}

// Start serves a bare repository as a forge of a kind: "gitea", "github" or "gitlab". If dir
// has no repository, it gets an empty one whose default branch is main.
func Start(kind, dir string) (*Forge, error) {
	f := &Forge{kind: kind, Dir: dir, repos: []*repository{{id: 1, name: Repo, dir: dir}}, writers: map[string]bool{Owner: true, Bot: true, Mate: true}}
	routes, ok := map[string]func(*http.ServeMux){"gitea": gitea{f}.routes, "github": github{f}.routes, "gitlab": gitlab{f}.routes}[kind]
	if !ok {
		return nil, fmt.Errorf("there is no stand-in for %q", kind)
	}
	if _, err := git("", "init", "--quiet", "--bare", "--initial-branch=main", dir); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	routes(mux)
	f.server = httptest.NewServer(f.serve(mux))
	f.URL = f.server.URL
	return f, nil
}

// Stop ends the server.
func (f *Forge) Stop() {
	if f.server.Close(); f.logStore != nil {
		f.logStore.Close()
	}
}

// GitURL returns the address at which the server speaks git for Repo or a fork. It asks for no login.
func (f *Forge) GitURL(repo string) string { return f.URL + "/" + repo + ".git" }

type repository struct {
	id        int
	name, dir string
}

type request struct {
	forge.Request // its Title has no draft's prefix
	id            int
	author        string
	source        *repository
	comments      []*comment
	reviews       []*review
	changed       int // the ID of the last change
	isQueued      bool
	unknownFor    int // how many more times its mergeability is not known
}

type comment struct {
	id           int
	author, text string
	file         string
	line         int
}

type review struct {
	comment
	verdict     forge.Verdict
	lines       []*comment
	isDismissed bool
}

type issue struct {
	id, number          int
	author, title, body string
	labels              []string
	events              []event
	isClosed            bool
}

type eventKind int

const (
	labelled eventKind = iota
	unlabelled
	retitled
	rewritten
)

type event struct {
	id        int
	kind      eventKind
	by, label string
}

func (i *issue) changed() int {
	if len(i.events) == 0 {
		return i.id
	}
	return i.events[len(i.events)-1].id
}

type job struct {
	id                   int
	commit, name, output string
	state                forge.JobState
}

// newID also moves the clock, so that no two things have the same time.
func (f *Forge) newID() int {
	f.lastID++
	return f.lastID
}

func timeOf(id int) string {
	return time.Date(2025, time.January, 1, 0, id, 0, 0, time.UTC).Format(time.RFC3339)
}

// newNumber counts requests and issues together, as Gitea and GitHub do.
func (f *Forge) newNumber() int { return len(f.requests) + len(f.issues) + 1 }

func (f *Forge) userID(login string) int {
	for i, known := range f.users {
		if known == login {
			return i + 1
		}
	}
	f.users = append(f.users, login)
	return len(f.users)
}

func (f *Forge) repository(name string) *repository {
	return find(f.repos, func(r *repository) bool { return r.name == name })
}

func (f *Forge) request(number int) *request {
	return find(f.requests, func(r *request) bool { return r.Number == number })
}

func (f *Forge) issue(number int) *issue {
	return find(f.issues, func(i *issue) bool { return i.number == number })
}

func find[T any](list []*T, isWanted func(*T) bool) *T {
	for _, item := range list {
		if isWanted(item) {
			return item
		}
	}
	return nil
}

func filter[T any](list []T, isWanted func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if isWanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
