package feishu

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"kelix/adapters/chat/pace"
	"kelix/loop/fault"
)

const (
	liveURL        = "https://open.feishu.cn"
	tokenPath      = "/open-apis/auth/v3/tenant_access_token/internal"
	requestTimeout = 20 * time.Second
	networkHint    = "check the network and [feishu] api_url"
	credentialHint = "copy both from the app's Credentials page to [feishu] app_id and the variable that " +
		"app_secret_env names; a Lark app also needs api_url = \"https://open.larksuite.com\""
)

// Feishu's codes.
const (
	codeNoBot           = 230006
	codeUserUnavailable = 230013
	codeUserTooFast     = 230020
	codeNoPermission    = 230027
	codeTooFast         = 99991400
	codeNoToken         = 99991661
	codeBadToken        = 99991663
	codeNoScope         = 99991672
	codeOtherAppUser    = 99992361
)

// api makes the few plain requests that the channel needs.
type api struct {
	appID, secret, url string
	client             *http.Client
	token              atomic.Pointer[token]
}

type token struct {
	value   string
	renewAt time.Time
}

// requestBody is the body of a request.
type requestBody map[string]string

// apiResponse holds what the channel reads from any response.
type apiResponse struct {
	Code   int
	Msg    string
	Token  string `json:"tenant_access_token"`
	Expire int
	Bot    struct {
		OpenID string `json:"open_id"`
	}
	Data struct {
		MessageID string `json:"message_id"`
	}
}

func newAPI(appID, secret, apiURL string) *api {
	return &api{
		appID: appID, secret: strings.TrimSpace(secret), url: strings.TrimRight(cmp.Or(apiURL, liveURL), "/"),
		client: &http.Client{Timeout: requestTimeout},
	}
}

func (a *api) call(ctx context.Context, doing, method, path string, body requestBody) (apiResponse, error) {
	bearer, err := a.signIn(ctx)
	if err != nil {
		return apiResponse{}, err
	}
	got, err := a.request(ctx, doing, method, path, bearer, body)
	if err != nil || got.Code == 0 {
		return got, err
	}
	cause := a.describeFailure(doing, fmt.Sprintf("code %d: %s", got.Code, got.Msg))
	switch got.Code {
	case codeNoToken, codeBadToken:
		a.token.Store(nil)
		return got, fault.New(fault.Later, cause, credentialHint)
	case codeNoBot, codeNoPermission, codeNoScope:
		return got, fault.New(fault.Setup, cause, "give the app a bot and the permission im:message:send_as_bot, and publish it")
	case codeUserUnavailable, codeOtherAppUser:
		return got, fault.New(fault.Owner, cause, "make the app available to the user, and list the open ID that they have in this app")
	}
	return got, errors.New(cause)
}

// signIn returns a tenant token. Callers that ask at once are given the same one by Feishu.
func (a *api) signIn(ctx context.Context) (string, error) {
	if held := a.token.Load(); held != nil && time.Now().Before(held.renewAt) {
		return held.value, nil
	}
	if a.appID == "" || a.secret == "" {
		return "", fault.New(fault.Setup, "feishu: the app's ID or secret is empty", credentialHint)
	}
	if address, err := url.Parse(a.url); err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
		return "", fault.New(fault.Setup, "feishu: api_url is not an http or https address", "correct it, or leave it empty for "+liveURL)
	}
	got, err := a.request(ctx, "signing in", http.MethodPost, tokenPath, "", requestBody{"app_id": a.appID, "app_secret": a.secret})
	if err != nil {
		return "", err
	}
	if got.Code != 0 || got.Token == "" {
		return "", fault.New(fault.Setup,
			a.describeFailure("the app's ID or secret was refused", fmt.Sprintf("code %d: %s", got.Code, got.Msg)), credentialHint)
	}
	a.token.Store(&token{got.Token, time.Now().Add(time.Duration(got.Expire)*time.Second - 5*time.Minute)})
	return got.Token, nil
}

// request makes one request, and fails only for reasons that should pass.
func (a *api) request(ctx context.Context, doing, method, path, bearer string, body requestBody) (apiResponse, error) {
	later := func(why string) (apiResponse, error) {
		return apiResponse{}, fault.New(fault.Later, a.describeFailure(doing, why), networkHint)
	}
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, a.url+path, content)
	if err != nil {
		return later(err.Error())
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := a.client.Do(request)
	if err != nil {
		return later(err.Error())
	}
	defer response.Body.Close()
	var got apiResponse
	err = json.NewDecoder(response.Body).Decode(&got)
	if response.StatusCode == http.StatusTooManyRequests || got.Code == codeTooFast || got.Code == codeUserTooFast {
		seconds, _ := strconv.Atoi(response.Header.Get("x-ogw-ratelimit-reset")) // without it, the shortest wait
		return got, pace.Refusal{Wait: time.Duration(seconds) * time.Second}
	}
	if err != nil || response.StatusCode >= 500 || response.StatusCode != http.StatusOK && got.Code == 0 {
		return later(strings.TrimSpace("unexpected answer: " + response.Status + " " + got.Msg))
	}
	return got, nil
}

// describeFailure words a failure, without the credentials that a proxy's error may repeat.
func (a *api) describeFailure(doing, why string) string {
	why = strings.ReplaceAll(why, a.secret, "***")
	if held := a.token.Load(); held != nil {
		why = strings.ReplaceAll(why, held.value, "***")
	}
	return fmt.Sprintf("feishu: %s: %.400s", doing, why)
}

// encode leaves < and & as they are: escaped, they would take six times the room.
func encode[T requestBody | cardJSON](value T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // neither type holds anything that can fail
	return bytes.TrimSpace(text.Bytes())
}
