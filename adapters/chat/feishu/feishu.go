// Package feishu is the chat bridge's channel to a Feishu or Lark app. It does
// without their SDK, which is larger than all else in a build together.
package feishu

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/pace"
)

const messagesPath = "/open-apis/im/v1/messages"

type feishu struct {
	api            *api
	dial           func(ctx context.Context, network, address string) (net.Conn, error)
	warn           func(string)
	sends, updates *pace.Lanes
}

// New returns the channel of an app's bot. An empty apiURL means Feishu's own
// server. Trouble that should pass by itself goes to warn.
func New(appID, secret, apiURL string, warn func(string)) channel.Channel {
	// Feishu allows five a second to a user or on a card, and 1,000 a minute of each kind.
	each, all := pace.Limit{PerSecond: 4, Burst: 1}, pace.Limit{PerSecond: 16, Burst: 30}
	return &feishu{
		api: newAPI(appID, secret, apiURL), dial: new(net.Dialer).DialContext, warn: warn,
		sends: pace.New(each, all), updates: pace.New(each, all),
	}
}

func (f *feishu) Name() string { return "feishu" }

func (f *feishu) Send(ctx context.Context, user string, card channel.Card) (string, error) {
	content, err := render(card)
	if err != nil {
		return "", fmt.Errorf("feishu: %w", err)
	}
	// With the same UUID, a request that is repeated after a lost answer shows one card.
	body := requestBody{"receive_id": user, "msg_type": "interactive", "content": content, "uuid": rand.Text()}
	var sent apiResponse
	err = f.sends.Do(ctx, user, func() (err error) {
		sent, err = f.api.call(ctx, "writing to "+user, http.MethodPost, messagesPath+"?receive_id_type=open_id", body)
		return err
	})
	return sent.Data.MessageID, err
}

func (f *feishu) Update(ctx context.Context, user, message string, card channel.Card) error {
	content, err := render(card)
	if err != nil {
		return fmt.Errorf("feishu: %w", err)
	}
	path := messagesPath + "/" + url.PathEscape(message)
	return f.updates.Do(ctx, user, func() error {
		_, err := f.api.call(ctx, "updating a card of "+user, http.MethodPatch, path, requestBody{"content": content})
		return err
	})
}
