// Package telegram is the chat bridge's channel to a Telegram bot.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/pace"
	"kelix/loop/fault"
)

const (
	liveURL        = "https://api.telegram.org"
	pollTimeout    = 30 * time.Second
	requestTimeout = pollTimeout + 10*time.Second
	tokenHint      = "put the token that @BotFather gave you in the variable that [telegram] token_env names"
	tokenLetters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
)

type telegram struct {
	token, url string
	warn       func(string)
	client     *http.Client
	lanes      *pace.Lanes
}

// New returns the channel of the bot that has the token. An empty apiURL means
// Telegram's own server. Trouble that should pass by itself goes to warn.
func New(token, apiURL string, warn func(string)) channel.Channel {
	return &telegram{
		token:  strings.TrimSpace(token),
		url:    strings.TrimRight(cmp.Or(apiURL, liveURL), "/"),
		warn:   warn,
		client: &http.Client{Timeout: requestTimeout},
		// Telegram allows a message a second in a chat, with short bursts, and 30 in all.
		lanes: pace.New(pace.Limit{PerSecond: 1, Burst: 30}, pace.Limit{PerSecond: 20, Burst: 10}),
	}
}

func (t *telegram) Name() string { return "telegram" }

func (t *telegram) Send(ctx context.Context, user string, card channel.Card) (string, error) {
	var id string
	err := t.show(ctx, user, card, func(api *bot.Bot, m message) error {
		sent, err := api.SendMessage(ctx, &bot.SendMessageParams{
			ChatID: user, Text: m.text, Entities: m.entities, ReplyMarkup: m.keyboard, LinkPreviewOptions: noPreview(),
		})
		if err == nil {
			id = strconv.Itoa(sent.ID)
		}
		return err
	})
	return id, err
}

func (t *telegram) Update(ctx context.Context, user, id string, card channel.Card) error {
	number, err := strconv.Atoi(id)
	if err != nil {
		return fmt.Errorf("telegram: %q is not the ID of a message", id)
	}
	return t.show(ctx, user, card, func(api *bot.Bot, m message) error {
		_, err := api.EditMessageText(ctx, &bot.EditMessageTextParams{
			ChatID: user, MessageID: number,
			Text: m.text, Entities: m.entities, ReplyMarkup: m.keyboard, LinkPreviewOptions: noPreview(),
		})
		// Telegram has no code for this, only the words.
		if errors.Is(err, bot.ErrorBadRequest) && strings.Contains(err.Error(), "message is not modified") {
			return nil
		}
		return err
	})
}

func (t *telegram) show(ctx context.Context, user string, card channel.Card, request func(*bot.Bot, message) error) error {
	// Any other chat ID is a group's or a channel's, where others would read the card.
	if id, err := strconv.ParseInt(user, 10, 64); err != nil || id <= 0 {
		return fault.New(fault.Setup, fmt.Sprintf("telegram: %q is not the ID of a user", user),
			"list people in [telegram] allow by their number, such as \"1001\"")
	}
	m, err := render(card)
	if err != nil {
		return fmt.Errorf("telegram: %w", err)
	}
	api, err := t.api()
	if err != nil {
		return err
	}
	return t.lanes.Do(ctx, user, func() error { return t.classifyError("writing to "+user, request(api, m)) })
}

// A preview would make Telegram fetch any address that an agent printed.
func noPreview() *models.LinkPreviewOptions {
	return &models.LinkPreviewOptions{IsDisabled: bot.True()}
}

// api returns a client that prints nothing. Making one reaches no server.
func (t *telegram) api(options ...bot.Option) (*bot.Bot, error) {
	// A token with other characters would be quoted in errors in a form that explain cannot find.
	id, secret, _ := strings.Cut(t.token, ":")
	if id == "" || secret == "" || strings.Trim(id+secret, tokenLetters) != "" {
		return nil, fault.New(fault.Setup, "telegram: the token is not of the form 123456:ABC-def", tokenHint)
	}
	if address, err := url.Parse(t.url); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
		return nil, fault.New(fault.Setup, "telegram: api_url is not an http or https address",
			"correct it, or leave it empty for "+liveURL)
	}
	return bot.New(t.token, append([]bot.Option{
		bot.WithSkipGetMe(),
		bot.WithServerURL(t.url),
		bot.WithHTTPClient(pollTimeout, t.client),
		bot.WithErrorsHandler(func(error) {}),
		bot.WithDefaultHandler(func(context.Context, *bot.Bot, *models.Update) {}),
	}, options...)...)
}

// classifyError sorts an error by who has to act. It never wraps one, because the
// token is in every URL, and a proxy's error page may repeat it.
func (t *telegram) classifyError(doing string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return pace.Refusal{Wait: time.Duration(refusal.RetryAfter) * time.Second}
	}
	_, secret, _ := strings.Cut(t.token, ":")
	cause := fmt.Sprintf("telegram: %s: %.400s", doing, strings.ReplaceAll(err.Error(), secret, "***"))
	switch {
	case errors.Is(err, bot.ErrorUnauthorized):
		return fault.New(fault.Setup, "telegram: the token was refused", tokenHint)
	case errors.Is(err, bot.ErrorNotFound):
		return fault.New(fault.Setup, "telegram: the server knows no bot with this token", tokenHint+", and check api_url")
	case errors.Is(err, bot.ErrorConflict) && strings.Contains(cause, "webhook"):
		return fault.New(fault.Setup, "telegram: the bot has a webhook, so it cannot be polled",
			"remove it with the Bot API's deleteWebhook, or give the bridge a bot of its own")
	case errors.Is(err, bot.ErrorConflict):
		return fault.New(fault.Later, "telegram: another program is reading this bot's messages", "run one bridge for each bot")
	case errors.Is(err, bot.ErrorForbidden), strings.Contains(cause, "chat not found"):
		return fault.New(fault.Owner, cause, "the user must open a private chat with the bot and press Start")
	case errors.Is(err, bot.ErrorBadRequest):
		return errors.New(cause)
	}
	return fault.New(fault.Later, cause, "check the network and [telegram] api_url")
}
