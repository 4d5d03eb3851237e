package notify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"kelix/loop/config"
)

// service is one kind of channel.
type service struct {
	name    string // its key under [notify]
	compose func(message) ([]byte, http.Header)
	// checkReply finds a failure in a reply whose status says that there is none.
	checkReply func(reply []byte) *failure
}

var services = []service{
	{name: "webhook", compose: forWebhook},
	{name: "slack", compose: forSlack},
	{name: "discord", compose: forDiscord},
	{name: "feishu", compose: forFeishu, checkReply: checkFeishuReply},
	{name: "ntfy", compose: forNtfy},
	{name: config.NotifyCommand, compose: forWebhook},
}

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

func forWebhook(m message) ([]byte, http.Header) { return append(encode(m), '\n'), jsonHeader() }

type slackPost struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func forSlack(m message) ([]byte, http.Header) {
	// Slack takes more, but may split it into several messages.
	text := format{escapes: []string{"&", "&amp;", "<", "&lt;", ">", "&gt;"}, limit: 4000, size: byteLength}
	return encode(slackPost{Text: text.render(m.heading(), m)}), jsonHeader()
}

type discordPost struct {
	Content  string `json:"content"`
	Flags    int    `json:"flags"`
	Mentions struct {
		Parse [0]string `json:"parse"` // the kinds that may ping
	} `json:"allowed_mentions"`
}

func forDiscord(m message) ([]byte, http.Header) {
	const noPreviews = 1 << 2
	text := format{escapes: backslashed("\\`*_~|[]<>"), limit: 2000, size: utf16Length}
	return encode(discordPost{Content: text.render(m.heading(), m), Flags: noPreviews}), jsonHeader()
}

type feishuPost struct {
	Type    string `json:"msg_type"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
}

func forFeishu(m message) ([]byte, http.Header) {
	// Feishu has no escape for a tag or a link, and its 20 KB are of the whole request.
	text := format{escapes: []string{"<", "＜", ">", "＞", "[", "［", "]", "］"}, limit: 19_900, size: jsonLength}
	post := feishuPost{Type: "text"}
	post.Content.Text = text.render(m.heading(), m)
	return encode(post), jsonHeader()
}

func checkFeishuReply(reply []byte) *failure {
	const rateLimited = 11232
	var said struct {
		Code int    `json:"code"`
		Msg  string `json:"msg"`
	}
	if json.Unmarshal(reply, &said) != nil || said.Code == 0 {
		return nil
	}
	failed := &failure{cause: fmt.Sprintf("it answered with code %d", said.Code), reply: said.Msg, refused: said.Code != rateLimited}
	if !failed.refused {
		failed.wait = time.Second
	}
	return failed
}

func forNtfy(m message) ([]byte, http.Header) {
	// From 4,096 bytes on, ntfy takes a message for a file.
	text := format{limit: 4095, size: byteLength}
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "X-Tags": {string(m.Event)}}
	// As RFC 2047 has it, so that no name can break the header.
	header.Set("X-Title", "=?UTF-8?B?"+base64.StdEncoding.EncodeToString([]byte(m.heading()))+"?=")
	return []byte(text.render("", m)), header
}
