package web

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kelix/adapters/store"
	"kelix/loop/fault"
	"kelix/loop/project"
	"kelix/loop/secret"
)

const ownHost = "127.0.0.1:7420"

// unreachableDashboard returns a dashboard whose project no request may reach.
func unreachableDashboard(t *testing.T, forAgent bool) *Dashboard {
	return New(t.Context(), Parts{Runs: store.Store{Dir: t.TempDir()}, ForAgent: forAgent, Open: func() (*project.Project, error) {
		t.Error("a request got through to the project")
		return nil, errors.New("closed")
	}})
}

// ask calls the handler itself, so the names in the headers are never dialled.
func ask(d *Dashboard, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Host", ownHost)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response := httptest.NewRecorder()
	d.ServeHTTP(response, request)
	return response
}

func TestEveryRouteIsGuarded(t *testing.T) {
	d := unreachableDashboard(t, false)
	routes := map[string]string{"": "GET", "assets/main.js": "GET", "events": "GET", "task?id=T1": "GET"}
	for _, a := range actions {
		routes["actions/"+a.name] = "POST"
	}
	for route, method := range routes {
		for name, response := range map[string]*httptest.ResponseRecorder{
			"no token":         ask(d, method, "/"+route, "{}"),
			"an old token":     ask(d, method, unreachableDashboard(t, false).Path()+route, "{}"),
			"part of a token":  ask(d, method, d.Path()[:10]+"/"+route, "{}"),
			"another host":     ask(d, method, d.Path()+route, "{}", "Host", "site.invalid:7420"),
			"a look-alike":     ask(d, method, d.Path()+route, "{}", "Host", "localhost.invalid"),
			"another origin":   ask(d, method, d.Path()+route, "{}", "Origin", "http://site.invalid"),
			"another port":     ask(d, method, d.Path()+route, "{}", "Origin", "http://127.0.0.1:7421"),
			"an opaque origin": ask(d, method, d.Path()+route, "{}", "Origin", "null"),
		} {
			if response.Code != http.StatusForbidden || strings.Contains(response.Body.String(), d.token) {
				t.Errorf("%s %s with %s: %d %s", method, route, name, response.Code, response.Body)
			}
		}
	}
}

func TestThePageKeepsItsTokenToItself(t *testing.T) {
	d := unreachableDashboard(t, false)
	for _, host := range []string{ownHost, "localhost:9000", "[::1]:7420"} {
		response := ask(d, "GET", d.Path(), "", "Host", host, "Origin", "http://"+host)
		header := response.Header()
		if response.Code != http.StatusOK || header.Get("Set-Cookie") != "" || header.Get("Referrer-Policy") != "no-referrer" || header.Get("Cache-Control") != "no-store" {
			t.Errorf("as %s: %d %v", host, response.Code, header)
		}
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	}
	if to := ask(d, "GET", "/"+d.token, "").Header().Get("Location"); to != d.Path() {
		t.Errorf("a URL without its last slash leads to %q", to)
	}
}

func TestEveryAssetHasAType(t *testing.T) {
	d := unreachableDashboard(t, false)
	names, _ := fs.Glob(assets, "assets/*")
	for _, name := range names {
		if response := ask(d, "GET", d.Path()+name, ""); response.Code != http.StatusOK || strings.HasPrefix(response.Header().Get("Content-Type"), ";") {
			t.Errorf("%s: %d %v", name, response.Code, response.Header())
		}
	}
}

func TestBadRequests(t *testing.T) {
	d := unreachableDashboard(t, false)
	stop := d.Path() + "actions/stop"
	for _, test := range []struct {
		name     string
		response *httptest.ResponseRecorder
		want     int
	}{
		{"a link", ask(d, "GET", stop, ""), http.StatusMethodNotAllowed},
		{"a form", ask(d, "POST", stop, "{}", "Content-Type", "text/plain"), http.StatusUnsupportedMediaType},
		{"broken JSON", ask(d, "POST", stop, "{"), http.StatusBadRequest},
		{"a huge body", ask(d, "POST", stop, `{"text": "`+strings.Repeat("x", 1<<20)+`"}`), http.StatusBadRequest},
		{"no such action", ask(d, "POST", d.Path()+"actions/verify", "{}"), http.StatusNotFound},
		{"no such asset", ask(d, "GET", d.Path()+"assets/none.js", ""), http.StatusNotFound},
	} {
		if test.response.Code != test.want {
			t.Errorf("%s: %d, want %d", test.name, test.response.Code, test.want)
		}
	}
}

func TestAnAgentCannotDecide(t *testing.T) {
	d := unreachableDashboard(t, true)
	for _, name := range []string{"approve", "reject", "answer"} {
		response := ask(d, "POST", d.Path()+"actions/"+name, `{"task": "T1", "change": "0", "text": "yes"}`)
		if response.Code != http.StatusForbidden || !strings.Contains(response.Body.String(), "only the owner can "+name) {
			t.Errorf("%s: %d %s", name, response.Code, response.Body)
		}
	}
}

func TestOnlyLoopbackIsBound(t *testing.T) {
	// No socket can have this port, so not even a broken guard would bind one.
	for _, host := range []string{"", "0.0.0.0", "[::]", "192.0.2.1"} {
		_, err := Listen(host + ":99999")
		if !fault.Is(err, fault.Setup) || !strings.Contains(problemOf(err, secret.Set{}).Hint, "ssh -L") {
			t.Errorf("%q: %v", host, err)
		}
	}
	listener, err := Listen("localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Listen(listener.Addr().String()); !fault.Is(err, fault.Setup) {
		t.Errorf("a port that is taken: %v", err)
	}
	if err := listener.Close(); err != nil {
		t.Error(err)
	}
}
