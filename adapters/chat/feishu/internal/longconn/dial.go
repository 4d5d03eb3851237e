// Package longconn is a client of Feishu's long connection: a WebSocket on which
// events come in protobuf frames, and are answered in the same way.
package longconn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gorilla/websocket"
)

const (
	endpointPath     = "/callback/ws/endpoint"
	longestResponse  = 1 << 20
	handshakeTimeout = 45 * time.Second
	// The protocol is defined by Feishu's SDKs alone, so this names the one that is followed.
	userAgent = "oapi-sdk-go/v3.13.0"
)

// Feishu's codes.
const (
	codeBusy         = 1
	codeForbidden    = 403
	codeUnauthorized = 514
	codeInternal     = 1000040343
	codeTooMany      = 1000040350
)

// Client connects as one app.
type Client struct {
	AppID, Secret string
	URL           string // of the open platform
	HTTP          *http.Client
	Dial          func(ctx context.Context, network, address string) (net.Conn, error) // for the WebSocket
}

// Refusal is an answer that trying again will not change by itself.
type Refusal struct {
	Code    int
	Message string
}

func (r Refusal) Error() string { return fmt.Sprintf("%d: %s", r.Code, r.Message) }

// TooManyConnections reports whether the app would be let in if one of its connections ended.
func (r Refusal) TooManyConnections() bool { return r.Code == codeUnauthorized }

// endpoint is where to connect. Its address holds a ticket, so no error may repeat it.
type endpoint struct {
	URL          string
	ClientConfig config
}

// Serve makes one connection and hands its events to handle, one at a time, until
// it breaks or the context ends. It always returns an error, and leaves nothing running.
func (c Client) Serve(ctx context.Context, handle Handler) (connected bool, err error) {
	ctx, disconnect := context.WithCancelCause(ctx)
	defer disconnect(nil)
	found, err := c.findEndpoint(ctx)
	if err != nil {
		return false, err
	}
	address, err := url.Parse(found.URL)
	if err != nil || address.Host == "" {
		return false, errors.New("the server gave no address to connect to")
	}
	socket, err := c.handshake(ctx, found.URL)
	if err != nil {
		return false, err
	}
	service, _ := strconv.ParseInt(address.Query().Get("service_id"), 10, 32) // 0 stands for none
	return true, newConnection(socket, uint64(service), found.ClientConfig).serve(ctx, disconnect, handle)
}

func (c Client) findEndpoint(ctx context.Context) (endpoint, error) {
	body, _ := json.Marshal(struct{ AppID, AppSecret, ClientAssertion string }{AppID: c.AppID, AppSecret: c.Secret}) // strings cannot fail
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+endpointPath, bytes.NewReader(body))
	if err != nil {
		return endpoint{}, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Locale": {"zh"}, "User-Agent": {userAgent}}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return endpoint{}, err
	}
	defer response.Body.Close()
	var answer struct {
		Code int
		Msg  string
		Data endpoint
	}
	err = json.NewDecoder(io.LimitReader(response.Body, longestResponse)).Decode(&answer)
	switch {
	case response.StatusCode != http.StatusOK:
		return endpoint{}, fmt.Errorf("%d: %s", response.StatusCode, cmp.Or(answer.Msg, http.StatusText(response.StatusCode)))
	case err != nil:
		return endpoint{}, fmt.Errorf("unexpected answer: %w", err)
	case answer.Code == codeBusy || answer.Code == codeInternal:
		return endpoint{}, fmt.Errorf("%d: %s", answer.Code, cmp.Or(answer.Msg, "the server is busy"))
	case answer.Code != 0:
		return endpoint{}, Refusal{answer.Code, answer.Msg}
	}
	return answer.Data, nil
}

// handshake returns a socket that is closed when the context ends.
func (c Client) handshake(ctx context.Context, address string) (*websocket.Conn, error) {
	dialer := websocket.Dialer{
		Proxy: http.ProxyFromEnvironment, HandshakeTimeout: handshakeTimeout,
		// The library does not watch the context while it waits for the server's answer.
		NetDialContext: func(dialing context.Context, network, host string) (net.Conn, error) {
			conn, err := c.Dial(dialing, network, host)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() }) // it may be closed already
			}
			return conn, err
		},
	}
	socket, response, err := dialer.DialContext(ctx, address, nil)
	if err == nil || response == nil || response.StatusCode == http.StatusSwitchingProtocols {
		return socket, err
	}
	status, _ := strconv.Atoi(response.Header.Get("Handshake-Status")) // a proxy's answer has none
	reason, _ := strconv.Atoi(response.Header.Get("Handshake-Autherrcode"))
	code, message := cmp.Or(status, response.StatusCode), cmp.Or(response.Header.Get("Handshake-Msg"), http.StatusText(response.StatusCode))
	if code == codeForbidden || code == codeUnauthorized && reason == codeTooMany {
		return nil, Refusal{code, message}
	}
	return nil, fmt.Errorf("%d: %s", code, message)
}
