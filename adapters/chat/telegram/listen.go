package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/pace"
	"kelix/loop/fault"
)

func (t *telegram) Listen(ctx context.Context, take func(channel.Incoming)) error {
	api, err := t.api()
	if err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	l := &listener{telegram: t, plain: api, take: take, stop: stop}
	defer l.answers.Wait()
	defer stop(nil)
	if l.identify(running) {
		poller, err := t.api(bot.WithHTTPClient(pollTimeout, l), bot.WithErrorsHandler(l.reportError),
			bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}))
		if err != nil {
			return err
		}
		poller.Start(running)
	}
	if cause, ok := errors.AsType[*fault.Error](context.Cause(running)); ok && ctx.Err() == nil {
		return cause
	}
	return nil
}

// listener is the HTTP client of the SDK's poller. The SDK confirms an update
// as its handler starts, so a crash there could lose a message. The listener
// hands updates over before the SDK has seen them, and so before it can confirm.
type listener struct {
	*telegram
	plain   *bot.Bot
	me      models.User
	take    func(channel.Incoming)
	stop    context.CancelCauseFunc
	answers sync.WaitGroup
	warned  bool // an outage is reported once, not at each try
}

// identify asks who the bot is, until it knows or the listener is stopped.
func (l *listener) identify(ctx context.Context) bool {
	for failures := 0; ; failures++ {
		me, err := l.plain.GetMe(ctx)
		if err == nil {
			l.me, l.warned = *me, false
			return true
		}
		if ctx.Err() == nil {
			l.reportError(err)
		}
		if pace.Sleep(ctx, pace.Backoff(l.classifyError("connecting", err), failures)) != nil {
			return false
		}
	}
}

func (l *listener) reportError(err error) {
	err = l.classifyError("reading messages", err)
	if fault.Is(err, fault.Setup) {
		l.stop(err)
		return
	}
	if l.warned {
		return
	}
	l.warned = true
	if known, ok := errors.AsType[*fault.Error](err); ok {
		l.warn(known.Cause + "; trying again: " + known.Hint)
	} else {
		l.warn("telegram: trying again: " + strings.TrimPrefix(err.Error(), "telegram: "))
	}
}

// Do makes one poll.
func (l *listener) Do(request *http.Request) (*http.Response, error) {
	response, err := l.client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var batch struct {
		OK     bool
		Result []json.RawMessage
	}
	// What cannot be read here cannot be read by the SDK either, which reports it.
	if json.Unmarshal(body, &batch) == nil && batch.OK {
		l.warned = false
		for _, raw := range batch.Result {
			var update models.Update
			if json.Unmarshal(raw, &update) == nil && request.Context().Err() == nil {
				l.deliver(request.Context(), update)
			}
		}
	}
	return response, nil
}

func (l *listener) deliver(ctx context.Context, update models.Update) {
	if press := update.CallbackQuery; press != nil {
		l.answers.Go(func() {
			// This only stops the button's spinner, and is refused for an old press.
			_, _ = l.plain.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: press.ID})
		})
		if in, ok := parseButtonPress(press); ok {
			l.take(in)
		}
	}
	if in, ok := parseMessage(update.Message, l.me); ok {
		l.take(in)
	}
}
