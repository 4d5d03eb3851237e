package standin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
)

// Outage is a way in which the server fails.
type Outage int

// The outages. Only Down also affects git, and only through GitURL.
const (
	Up           Outage = iota
	Down                // it hangs up
	Limited             // 429, for an hour
	Unauthorized        // 401
	LosesReplies        // it does each write, and then hangs up
)

// SetOutage holds until it is called again.
func (f *Forge) SetOutage(outage Outage) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outage = outage
}

// Calls counts the calls of the API, refused ones too.
type Calls struct{ Reads, Writes int }

// Calls returns the count since the start.
func (f *Forge) Calls() Calls {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// SetPageSize limits pages to fewer items than the real service does.
func (f *Forge) SetPageSize(items int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pageSize = items
}

// Exchange is a call of the API with its answer.
type Exchange struct {
	Request     *http.Request
	Status      int
	Sent, Reply []byte
}

// Observe has a function called after each call's effect and before its answer. It may use the Forge.
func (f *Forge) Observe(observe func(Exchange)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.observe = observe
}

func (f *Forge) serve(api http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // a call that is cut short fails to parse
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(sent)), int64(len(sent)), nil
		isWrite := r.Method != http.MethodGet && !bytes.Contains(sent, []byte(`"query":"query`))
		recorder := httptest.NewRecorder()
		f.mu.Lock()
		outage, observe, git := f.outage, f.observe, f.gitHandler(r)
		if git == nil {
			f.answer(recorder, r, api, isWrite)
		}
		f.mu.Unlock()
		if git == nil && observe != nil && outage != Down {
			observe(Exchange{Request: r, Status: recorder.Code, Sent: sent, Reply: recorder.Body.Bytes()})
		}
		switch {
		case outage == Down, outage == LosesReplies && isWrite && git == nil:
			panic(http.ErrAbortHandler)
		case git != nil:
			git.ServeHTTP(w, r)
		default:
			maps.Copy(w.Header(), recorder.Header())
			w.WriteHeader(recorder.Code)
			_, _ = recorder.Body.WriteTo(w) // the caller may have been killed
		}
	}
}

func (f *Forge) answer(w http.ResponseWriter, r *http.Request, api http.Handler, isWrite bool) {
	if isWrite {
		f.calls.Writes++
	} else {
		f.calls.Reads++
	}
	c := call{w, r}
	switch err := f.takeInPushes(); {
	case f.outage == Down:
	case err != nil:
		c.refuse(http.StatusInternalServerError, err.Error())
	case f.outage == Limited:
		w.Header().Set("Retry-After", "3600")
		c.refuse(http.StatusTooManyRequests, "rate limit exceeded")
	case f.outage == Unauthorized, r.Header.Get("Authorization") != "Bearer "+Token:
		c.refuse(http.StatusUnauthorized, "Bad credentials")
	default:
		api.ServeHTTP(w, r)
	}
}

// object is a JSON object.
type object = map[string]any

type call struct {
	w http.ResponseWriter
	*http.Request
}

func handle(mux *http.ServeMux, prefix string, routes map[string]func(call)) {
	for route, handler := range routes {
		method, path, _ := strings.Cut(route, " ")
		mux.HandleFunc(method+" "+prefix+path, func(w http.ResponseWriter, r *http.Request) { handler(call{w, r}) })
	}
}

func (c call) reply(status int, body any) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(body) // into memory
}

func (c call) refuse(status int, message string) { c.reply(status, object{"message": message}) }

func (c call) notFound() { c.refuse(http.StatusNotFound, "Not Found") }

func (c call) query(name string) string { return c.URL.Query().Get(name) }

func (c call) number(name string) int {
	number, _ := strconv.Atoi(cmp.Or(c.PathValue(name), c.query(name))) // nothing has the number 0
	return number
}

func (c call) read(body any) bool {
	err := json.NewDecoder(c.Body).Decode(body)
	if err != nil {
		c.refuse(http.StatusBadRequest, err.Error())
	}
	return err == nil
}

func (f *Forge) withRequest(handler func(call, *request)) func(call) {
	return func(c call) {
		if r := f.request(c.number("number")); r != nil {
			handler(c, r)
		} else {
			c.notFound()
		}
	}
}

func (f *Forge) withIssue(handler func(call, *issue)) func(call) {
	return func(c call) {
		if i := f.issue(c.number("number")); i != nil {
			handler(c, i)
		} else {
			c.notFound()
		}
	}
}

// page returns the items that a call asks for, and links to the next ones.
func page[T any](f *Forge, c call, items []T) []T {
	size := min(cmp.Or(c.number("limit"), c.number("per_page"), 20), cmp.Or(f.pageSize, 100))
	number := max(c.number("page"), 1)
	if number*size < len(items) {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(number+1))
		c.w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, f.URL, c.URL.EscapedPath(), query.Encode()))
	}
	return items[min((number-1)*size, len(items)):min(number*size, len(items))]
}

func each[T any](items []T, render func(T) object) []object {
	objects := []object{}
	for _, item := range items {
		objects = append(objects, render(item))
	}
	return objects
}

// storeLog returns an address on another port, which like a store of files refuses a call that has a token.
func (f *Forge) storeLog(text string) string {
	if f.logStore == nil {
		f.logStore = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				w.WriteHeader(http.StatusBadRequest)
			}
			fmt.Fprint(w, r.URL.Query().Get("text"))
		}))
	}
	return f.logStore.URL + "/?" + url.Values{"text": {text}}.Encode()
}
