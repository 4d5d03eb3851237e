package standin

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const ackTimeout = 3 * time.Second

// The fields of the long connection's protobuf frames. They are coded here, so
// that the stand-in shares nothing with the client that it tests.
const (
	fieldSequence = 1
	fieldLog      = 2
	fieldService  = 3
	fieldMethod   = 4 // 0 for a ping or a pong, 1 for data
	fieldHeader   = 5
	fieldPayload  = 8
	fieldKey      = 1 // in a header, as is fieldValue
	fieldValue    = 2
)

func (f *feishu) socketAddress(r feishuRequest) (int, object) {
	if r.fields["AppID"] != feishuApp || r.fields["AppSecret"] != feishuSecret {
		return http.StatusOK, object{"code": 1000040345, "msg": "app_id or app_secret is invalid"}
	}
	return http.StatusOK, object{"code": 0, "data": object{
		"URL":          "ws" + strings.TrimPrefix(f.url, "http") + "/ws?device_id=1&service_id=1&ticket=issued",
		"ClientConfig": object{"ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 30, "PingInterval": 120},
	}}
}

func (f *feishu) serveSocket(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("ticket") != "issued" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.Close() }() // Drop may have closed it first
	f.mu.Lock()
	f.socket = socket
	f.resume()
	f.mu.Unlock()
	for {
		_, frame, err := socket.ReadMessage()
		if err != nil {
			break
		}
		f.read(socket, frame)
	}
	defer f.lock()()
	if f.socket == socket {
		f.socket = nil
		f.resume()
	}
}

func (f *feishu) read(socket *websocket.Conn, frame []byte) {
	defer f.lock()()
	headers := map[string]string{}
	var answer struct{ Code int }
	for field, content := range byteFields(frame) {
		switch field {
		case fieldHeader:
			pair := map[uint64]string{}
			for part, text := range byteFields(content) {
				pair[part] = string(text)
			}
			headers[pair[fieldKey]] = pair[fieldValue]
		case fieldPayload:
			_ = json.Unmarshal(content, &answer) // what cannot be read acknowledges nothing
		}
	}
	if headers["type"] == "ping" {
		writeFrame(socket, 0, nil, "type", "pong")
	} else if answer.Code == http.StatusOK {
		f.acknowledge(headers["message_id"])
	}
}

// push sends the first pending event, and sends it again if no answer comes in time.
func (f *feishu) push() {
	if f.socket == nil || f.deadline != nil || len(f.pending) == 0 {
		return
	}
	id := f.pending[0]
	writeFrame(f.socket, 1, f.events[id], "type", "event", "message_id", id, "sum", "1", "seq", "0")
	var deadline *time.Timer
	deadline = time.AfterFunc(ackTimeout, func() {
		defer f.lock()()
		if f.deadline == deadline {
			f.resume()
		}
	})
	f.deadline = deadline
}

// resume stops waiting for an answer.
func (f *feishu) resume() {
	if f.deadline != nil {
		f.deadline.Stop()
		f.deadline = nil
	}
	f.push()
}

func writeFrame(socket *websocket.Conn, method byte, payload []byte, headers ...string) {
	frame := []byte{fieldSequence << 3, 0, fieldLog << 3, 0, fieldService << 3, 1, fieldMethod << 3, method}
	for i := 0; i < len(headers); i += 2 {
		pair := appendField(appendField(nil, fieldKey, []byte(headers[i])), fieldValue, []byte(headers[i+1]))
		frame = appendField(frame, fieldHeader, pair)
	}
	// The reader sees a broken connection too, and the event stays pending.
	_ = socket.WriteMessage(websocket.BinaryMessage, appendField(frame, fieldPayload, payload))
}

func appendField(to []byte, field byte, content []byte) []byte {
	return append(binary.AppendUvarint(append(to, field<<3|2), uint64(len(content))), content...)
}

// byteFields yields the fields of a protobuf message that hold bytes, and skips its numbers.
func byteFields(data []byte) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		for len(data) > 0 {
			tag := uint64(data[0])
			size, read := binary.Uvarint(data[1:])
			if read <= 0 {
				return
			}
			data = data[1+read:]
			if tag&7 != 2 {
				continue
			}
			if size > uint64(len(data)) || !yield(tag>>3, data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}
