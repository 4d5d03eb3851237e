package feishu

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/larksuite/oapi-sdk-go/v3/ws"
)

func answerWith(status, body string, headers ...string) string {
	headers = append(headers, "Connection: close")
	return fmt.Sprintf("answer %q", "HTTP/1.1 "+status+"\r\n"+strings.Join(headers, "\r\n")+"\r\n\r\n"+body)
}

func address(service, pingInterval int) string {
	return answerWith("200 OK", fmt.Sprintf(`{"code":0,"msg":"","data":{"URL":"ws://HOST/ws/v2?device_id=7&service_id=%d&ticket=issued",`+
		`"ClientConfig":{"ReconnectCount":-1,"ReconnectInterval":120,"ReconnectNonce":30,"PingInterval":%d}}}`, service, pingInterval))
}

func marshal(method int32, payload string, headers ...string) string {
	frame := ws.Frame{SeqID: 300, LogID: 1 << 63, Service: 33554678, Method: method, Payload: []byte(payload),
		PayloadEncoding: "json", PayloadType: "event", LogIDNew: "log-1"}
	for i := 0; i < len(headers); i += 2 {
		frame.Headers = append(frame.Headers, ws.Header{Key: headers[i], Value: headers[i+1]})
	}
	encoded, _ := frame.Marshal()
	return string(encoded)
}

func send(frame string) string { return fmt.Sprintf("send %q", frame) }

func data(id string, sum, seq int, payload string) string {
	return marshal(1, payload, "type", "event", "message_id", id, "sum", fmt.Sprint(sum), "seq", fmt.Sprint(seq), "trace_id", "trace-"+id)
}

func whole(id, payload string) string { return send(data(id, 1, 0, payload)) }

func part(id string, sum, seq int) string {
	payload := textEvent(id)
	return send(data(id, sum, seq, payload[len(payload)*seq/sum:len(payload)*(seq+1)/sum]))
}

func textEvent(id string) string {
	return `{"schema":"2.0","header":{"event_id":"ev_` + id + `","event_type":"im.message.receive_v1"},"event":{"sender":{"sender_type":"user",` +
		`"sender_id":{"open_id":"ou_pat"}},"message":{"message_id":"om_` + id + `","chat_type":"p2p","message_type":"text","content":"{\"text\":\"你好 ` + id + `\"}"}}}`
}

func TestRecord(t *testing.T) {
	if os.Getenv("RECORD") == "" {
		t.Skip("set RECORD=1 to write the golden files")
	}
	const press = `{"schema":"2.0","header":{"event_id":"ev_press","event_type":"card.action.trigger"},"event":{"operator":{"open_id":"ou_pat"},` +
		`"action":{"tag":"button","value":{"button":"yes"}},"context":{"open_message_id":"om_card"}}}`
	found := address(33554678, 120)
	open := found + "\nupgrade"
	retried := func(steps ...string) []string { return append(steps, open, "stop") }
	refusal := func(status string, headers ...string) string {
		return found + "\n" + answerWith(status, "", append(headers, "Handshake-Msg: stand-in refuses")...)
	}
	wrongApp := answerWith("200 OK", `{"code":1000040345,"msg":"stand-in knows no such app"}`)
	scripts := map[string][]string{
		"events": {open,
			"# A message.", whole("a", textEvent("a")),
			"# A press on a card.", whole("b", press),
			"# A message that is not for the bot.", whole("c", strings.Replace(textEvent("c"), "p2p", "group", 1)),
			"# No headers of a split, and a field that the client does not know.",
			send(marshal(1, textEvent("d"), "type", "event") + "\x52\x03new\x58\x01"), "stop"},
		"events-failing": {open,
			"# An event without a handler.", whole("a", `{"schema":"2.0","header":{"event_type":"im.chat.updated_v1"},"event":{}}`),
			"# Not JSON.", whole("b", "{"), "# Empty.", whole("c", ""), "# Encrypted.", whole("d", `{"encrypt":"c2VjcmV0"}`), "stop"},
		"frames-ignored": {open,
			"# Not a frame.", send("\xff\xff"), "# Cut short.", send(data("a", 1, 0, textEvent("a"))[:120]),
			"# A text message.", `text "hello"`, "# An unknown method.", send(marshal(2, textEvent("b"), "type", "event")),
			"# Data of the type card.", send(marshal(1, press, "type", "card")), "# A ping.", send(marshal(0, "", "type", "ping")),
			"# The connection still works.", whole("c", textEvent("c")), "stop"},
		"split-in-order":     {open, part("a", 3, 0), part("a", 3, 1), part("a", 3, 2), "stop"},
		"split-out-of-order": {open, "# Two messages at once, and one part twice.", part("a", 3, 2), part("b", 2, 1), part("a", 3, 0), part("a", 3, 0), part("b", 2, 0), part("a", 3, 1), "stop"},
		"split-late": {open, "# Each part gives the others five seconds more.", part("a", 3, 0), "pause 3s", part("a", 3, 1), "pause 3s", part("a", 3, 2),
			"# After that, what had come is forgotten.", part("b", 2, 0), "pause 6s", part("b", 2, 1), part("b", 2, 0), "stop"},
		"split-out-of-range": {open, part("a", 2, 0), send(data("a", 2, 2, "x")), send(data("a", 2, -1, "x")), part("a", 2, 1), "stop"},
		"pings": {address(33554678, 3), "upgrade", "# Neither pong changes anything.", send(marshal(0, "", "type", "pong")), send(marshal(0, "{", "type", "pong")),
			"until", "until", "stop"},
		"pings-new-config": {address(33554678, 2), "upgrade", "# The new interval counts from the next ping.",
			send(marshal(0, `{"ReconnectCount":-1,"ReconnectInterval":90,"ReconnectNonce":25,"PingInterval":4}`, "type", "pong")), "until", "until", "stop"},
		"pings-unanswered":   {address(33554678, 3), "upgrade", "until", "until", "until", "# Two intervals and five seconds of silence end the connection.", "until", open, "stop"},
		"pings-no-config":    {answerWith("200 OK", `{"code":0,"data":{"URL":"ws://HOST/ws/v2"}}`), "upgrade", "pause 3s", "stop"},
		"reconnect-dropped":  {open, part("a", 2, 0), "drop", address(5, 120), "upgrade", "# Parts do not outlive their connection.", part("a", 2, 1), whole("b", textEvent("b")), "stop"},
		"reconnect-closed":   {open, "close", open, whole("a", textEvent("a")), "stop"},
		"reconnect-refused":  retried(open, "drop", "# Once it has worked, a refusal is not final.", wrongApp),
		"endpoint-refused":   {wrongApp},
		"endpoint-busy":      retried(answerWith("200 OK", `{"code":1,"msg":"busy"}`)),
		"endpoint-failing":   retried(answerWith("200 OK", `{"code":1000040343,"msg":"stand-in is broken"}`)),
		"endpoint-status":    retried(answerWith("403 Forbidden", `{"code":1000040345,"msg":"stand-in refuses"}`), answerWith("502 Bad Gateway", "<html>")),
		"endpoint-unusable":  retried(answerWith("200 OK", "<html>"), answerWith("200 OK", `{"code":0}`), answerWith("200 OK", `{"code":0,"data":{"URL":"nowhere"}}`)),
		"handshake-refused":  {refusal("400 Bad Request", "Handshake-Status: 403")},
		"handshake-403":      {refusal("403 Forbidden")},
		"handshake-too-many": retried(refusal("400 Bad Request", "Handshake-Status: 514", "Handshake-Autherrcode: 1000040350")),
		"handshake-auth":     retried(refusal("403 Forbidden", "Handshake-Status: 514", "Handshake-Autherrcode: 1000040344")),
		"handshake-status":   retried(refusal("502 Bad Gateway")),
	}
	var all sync.WaitGroup
	for name, steps := range scripts {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				if err != nil {
					t.Fatal(err)
				}
				bot := New("cli_app", "the-secret", "http://"+listener.Addr().String(), nil).(*feishu)
				got := play(t, listener, bot, strings.Join(steps, "\n"))
				got = regexp.MustCompile(`client sends .*`).ReplaceAllStringFunc(got, withoutHandlingTime)
				if err := os.WriteFile("testdata/"+name+".golden", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
	all.Wait()
}

// withoutHandlingTime leaves a frame as it was sent, unless its handler took a millisecond or more.
func withoutHandlingTime(line string) string {
	sent, _ := strconv.Unquote(strings.TrimPrefix(line, "client sends "))
	var frame ws.Frame
	_ = frame.Unmarshal([]byte(sent))
	for i, header := range frame.Headers {
		if header.Key == "biz_rt" && header.Value != "0" {
			frame.Headers[i].Value = "0"
			encoded, _ := frame.Marshal()
			return fmt.Sprintf("client sends %q", encoded)
		}
	}
	return line
}
