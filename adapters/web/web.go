// Package web is the dashboard: a page, embedded in the binary, that shows a
// project and steers it through the operations that the commands use.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"net"
	"net/http"
	"path"
	"time"

	"kelix/loop/event"
	"kelix/loop/project"
	"kelix/loop/secret"
)

//go:embed assets
var assets embed.FS

// Runs is what runs leave in the clone, whichever process started them.
type Runs interface {
	Running() bool
	// Follow visits the events of the run at work, from its first, until it ends.
	Follow(ctx context.Context, visit func(time.Time, event.Event)) error
	// TailTranscript returns, free of secrets, the last bytes that a transcript
	// has gained since an offset, and the next offset.
	TailTranscript(path string, from, most int64) (text string, next int64)
	JournalSize() int64
}

// Parts are what a dashboard works with.
type Parts struct {
	Name string
	// Flags choose the branch, in the commands that the page suggests.
	Flags string
	// Open returns a project for one goroutine.
	Open func() (*project.Project, error)
	// Settings are the files that an open project does not read again.
	Settings []string
	Runs     Runs
	// Secrets are masked in errors, which may quote the plan or the config.
	Secrets secret.Set
	// ForAgent is true if an agent started the server, and may not decide for the owner.
	ForAgent bool
}

// Dashboard serves one project.
type Dashboard struct {
	parts   Parts
	token   string
	routes  http.Handler
	states  map[string]*stateCache // by span
	workers *workerTracker
}

// New returns a dashboard with a new token. It follows runs until ctx ends.
func New(ctx context.Context, parts Parts) *Dashboard {
	d := &Dashboard{parts: parts, token: rand.Text(), states: map[string]*stateCache{}, workers: &workerTracker{}}
	for name, span := range spans {
		d.states[name] = &stateCache{parts: parts, span: span}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, "index.html") })
	routes.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, r.PathValue("name")) })
	routes.HandleFunc("GET /events", d.serveEvents)
	routes.HandleFunc("GET /task", d.serveTask)
	routes.HandleFunc("GET /requirement", d.serveRequirement)
	routes.HandleFunc("POST /actions/{name}", d.serveAction)
	d.routes = http.StripPrefix("/"+d.token, routes)
	go d.workers.follow(ctx, parts.Runs)
	return d
}

// Path returns the page's path, which holds the token. A cookie would go to
// every other server on this host, whatever its port; a path goes to this one
// alone, and the page's relative URLs inherit it.
func (d *Dashboard) Path() string { return "/" + d.token + "/" }

// Serve answers requests until ctx ends, and then returns its cause.
func (d *Dashboard) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: d, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// An action in the middle of its commit gets the time to finish.
	grace, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	return errors.Join(context.Cause(ctx), server.Shutdown(grace))
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// The system's own table of types may lack these, or have them wrong.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data) // a client that has gone needs no answer
}
