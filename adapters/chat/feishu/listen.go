package feishu

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/feishu/internal/longconn"
	"kelix/adapters/chat/pace"
	"kelix/loop/fault"
)

// A connection that lasted this long was sound, and its end starts a new outage.
const stableAfter = time.Minute

// Listen connects again at its own pace, as the one that Feishu suggests leaves gaps of two minutes.
func (f *feishu) Listen(ctx context.Context, take func(channel.Incoming)) error {
	worked, warned := false, false
	for failures := 0; ; failures++ {
		start := time.Now()
		connected, err := f.connect(ctx, take)
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if connected {
			worked, warned = true, false
			if time.Since(start) > stableAfter {
				failures = 0
			}
		}
		// Once it has worked, only a refusal that the owner must mend is final.
		if fault.Is(err, fault.Setup) || !worked && !pace.Passes(err) {
			return err
		}
		if known, ok := errors.AsType[*fault.Error](err); ok && !connected && !warned {
			f.warn(known.Cause + "; trying again: " + known.Hint)
			warned = true
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pace.Backoff(err, failures)):
		}
	}
}

// connect serves one connection to its end.
func (f *feishu) connect(ctx context.Context, take func(channel.Incoming)) (connected bool, err error) {
	me, err := f.api.call(ctx, "asking for the app's bot", http.MethodGet, "/open-apis/bot/v3/info", nil)
	if err != nil {
		if !errors.As(err, new(*fault.Error)) && !pace.Passes(err) {
			err = fault.New(fault.Owner, err.Error(), "add the Bot feature to the app, and publish it")
		}
		return false, err
	}
	client := longconn.Client{AppID: f.api.appID, Secret: f.api.secret, URL: f.api.url, HTTP: f.api.client, Dial: f.dial}
	connected, err = client.Serve(ctx, handler(me.Bot.OpenID, take))
	cause := f.api.describeFailure("the long connection", err.Error())
	refusal, refused := errors.AsType[longconn.Refusal](err)
	switch {
	case !refused:
		return connected, fault.New(fault.Later, cause, networkHint)
	case refusal.TooManyConnections():
		return connected, fault.New(fault.Later, cause, "the app has too many connections: run one bridge for each app")
	}
	// Signing in anew tells whether the secret has been changed.
	f.api.token.Store(nil)
	return connected, fault.New(fault.Owner, cause, "use a custom app, and set its events and callbacks to the long connection")
}

// handler acknowledges an event by returning.
func handler(me string, take func(channel.Incoming)) longconn.Handler {
	handOver := func(in channel.Incoming, wanted bool) {
		if wanted {
			take(in)
		}
	}
	return func(event []byte) ([]byte, error) {
		var body struct {
			Header struct {
				Type string `json:"event_type"`
			}
		}
		if err := json.Unmarshal(event, &body); err != nil {
			return nil, err
		}
		switch body.Header.Type {
		case "im.message.receive_v1":
			handOver(parseMessage(event, me))
			return nil, nil
		case "card.action.trigger":
			handOver(parseButtonPress(event))
			return []byte("{}"), nil // no toast, and the card stays as it is
		}
		return nil, fmt.Errorf("no handler for the event %q", body.Header.Type)
	}
}
