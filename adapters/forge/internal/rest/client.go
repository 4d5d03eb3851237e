// Package rest is the HTTP that the forges' clients share: the token, redirects, rate
// limits, paging, and what kind of fault each failure is.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"kelix/loop/fault"
)

const (
	longestCall  = time.Minute
	longestReply = 64 << 20
	mostTries    = 3
)

// Client calls one forge's API.
type Client struct {
	Root   string      // of the API, with no slash at its end
	Header http.Header // what the API wants besides the token
	Token  string
	// TokenSource says where the token came from, such as a variable's name.
	TokenSource string
}

// Get reads a path into reply.
func (c Client) Get(ctx context.Context, path string, reply any) error {
	return c.Send(ctx, http.MethodGet, path, nil, reply)
}

// Send sends body as JSON, and reads the answer into reply. Either may be nil.
func (c Client) Send(ctx context.Context, method, path string, body, reply any) error {
	_, err := c.exchange(ctx, method, path, body, reply)
	return err
}

func (c Client) exchange(ctx context.Context, method, path string, body, reply any) (http.Header, error) {
	var sent, text []byte
	if body != nil {
		var err error
		if sent, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	header, err := c.do(ctx, call{method: method, path: path, body: sent, read: func(r io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(r, longestReply))
		return err
	}})
	if err == nil && reply != nil && json.Unmarshal(text, reply) != nil {
		err = c.Unreadable(path)
	}
	return header, err
}

// TryWrite finds out whether the token may create something, and creates nothing: a forge looks
// at the token's rights before it finds that an empty body lacks what it needs.
func (c Client) TryWrite(ctx context.Context, path string) error {
	err := c.Send(ctx, http.MethodPost, path, struct{}{}, nil)
	if HasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity) {
		return nil
	}
	return err
}

// Tail returns the end of a log, which may be kept on another host.
func (c Client) Tail(ctx context.Context, path string) (string, error) {
	const longest = 64 << 10
	var tail []byte
	header, err := c.do(ctx, call{method: http.MethodGet, path: path, mayLeave: true, read: func(r io.Reader) error {
		for piece := make([]byte, longest); ; {
			n, err := r.Read(piece)
			tail = append(tail, piece[:n]...)
			tail = tail[max(len(tail)-longest, 0):]
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}})
	if err == nil && strings.HasPrefix(header.Get("Content-Type"), "text/html") {
		return "", c.Unreadable(path)
	}
	return strings.ToValidUTF8(string(tail), ""), err
}

type call struct {
	method, path string
	body         []byte
	mayLeave     bool // a redirect to another server is followed, without the token
	read         func(io.Reader) error
}

// do repeats only a call that a rate limit has refused, and which so has had no effect.
func (c Client) do(ctx context.Context, one call) (http.Header, error) {
	const longestWait = 10 * time.Second
	for try := 1; ; try++ {
		header, err := c.try(ctx, one)
		refusal, _ := errors.AsType[*Refusal](err)
		if refusal == nil || refusal.wait == 0 || refusal.wait > longestWait || try == mostTries {
			return header, err
		}
		select {
		case <-time.After(refusal.wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c Client) try(ctx context.Context, one call) (http.Header, error) {
	limited, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, one.method, c.Root+one.path, bytes.NewReader(one.body))
	if err != nil {
		return nil, fault.New(fault.Setup, "the forge's address cannot be used: "+err.Error(), "set [forge] url")
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"kelix"}, "Authorization": {"Bearer " + c.Token}}
	for name, values := range c.Header {
		request.Header[name] = values
	}
	if one.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := (&http.Client{CheckRedirect: one.checkRedirect}).Do(request)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return response.Header, c.refusal(one, response)
	}
	if err := one.read(response.Body); err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return response.Header, nil
}

// checkRedirect is stricter than net/http, which hands the token to other ports and to
// subdomains, and turns a write into a read that seems to succeed.
func (one call) checkRedirect(next *http.Request, before []*http.Request) error {
	const most = 5
	first := before[0]
	isElsewhere := next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host
	if len(before) > most || next.Method != first.Method || isElsewhere && !one.mayLeave {
		return http.ErrUseLastResponse
	}
	if isElsewhere {
		next.Header = http.Header{"User-Agent": {"kelix"}}
	}
	return nil
}

// Path fills in a format, and escapes each text so that it stays one part of the path or one value of the query.
func Path(format string, values ...any) string {
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
		}
	}
	return fmt.Sprintf(format, values...)
}
