package longconn

import "google.golang.org/protobuf/encoding/protowire"

const (
	methodControl = 0
	methodData    = 1
	// Feishu sends under ten. Decoded, a header takes many times the room that it has on the wire.
	mostHeaders = 256
)

// The fields of a frame.
const (
	fieldSequence protowire.Number = iota + 1
	fieldLogNumber
	fieldService
	fieldMethod
	fieldHeader
	fieldEncoding
	fieldPayloadType
	fieldPayload
	fieldLogID
)

// The fields of a header.
const (
	fieldKey protowire.Number = iota + 1
	fieldValue
)

// frame is one WebSocket message. Most of it is only there to be sent back in the answer.
type frame struct {
	sequence, logNumber, service, method uint64
	headers                              []header
	encoding, payloadType, logID         string
	payload                              []byte
}

type header struct{ key, value string }

func (f frame) header(key string) string {
	for _, h := range f.headers {
		if h.key == key {
			return h.value
		}
	}
	return ""
}

// encode writes zeros and empty strings too, as the server's schema requires some of them.
func (f frame) encode() []byte {
	data := appendNumber(nil, fieldSequence, f.sequence)
	data = appendNumber(data, fieldLogNumber, f.logNumber)
	data = appendNumber(data, fieldService, f.service)
	data = appendNumber(data, fieldMethod, f.method)
	for _, h := range f.headers {
		data = appendBytes(data, fieldHeader, appendBytes(appendBytes(nil, fieldKey, h.key), fieldValue, h.value))
	}
	data = appendBytes(data, fieldEncoding, f.encoding)
	data = appendBytes(data, fieldPayloadType, f.payloadType)
	if f.payload != nil {
		data = appendBytes(data, fieldPayload, f.payload)
	}
	return appendBytes(data, fieldLogID, f.logID)
}

func appendNumber(data []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(data, field, protowire.VarintType), value)
}

func appendBytes[T string | []byte](data []byte, field protowire.Number, value T) []byte {
	return protowire.AppendBytes(protowire.AppendTag(data, field, protowire.BytesType), []byte(value))
}

// decodeFrame skips the fields that it does not know. The payload is a part of data.
func decodeFrame(data []byte) (f frame, ok bool) {
	ok = eachField(data, func(field protowire.Number, number uint64, content []byte) bool {
		switch field {
		case fieldSequence:
			f.sequence = number
		case fieldLogNumber:
			f.logNumber = number
		case fieldService:
			f.service = number
		case fieldMethod:
			f.method = number
		case fieldHeader:
			h, ok := decodeHeader(content)
			f.headers = append(f.headers, h)
			return ok && len(f.headers) <= mostHeaders
		case fieldEncoding:
			f.encoding = string(content)
		case fieldPayloadType:
			f.payloadType = string(content)
		case fieldPayload:
			f.payload = content
		case fieldLogID:
			f.logID = string(content)
		default:
		}
		return true
	})
	return f, ok
}

func decodeHeader(data []byte) (h header, ok bool) {
	ok = eachField(data, func(field protowire.Number, _ uint64, content []byte) bool {
		switch field {
		case fieldKey:
			h.key = string(content)
		case fieldValue:
			h.value = string(content)
		default:
		}
		return true
	})
	return h, ok
}

// eachField reports whether the message was well formed, and take accepted all of it.
func eachField(data []byte, take func(field protowire.Number, number uint64, content []byte) bool) bool {
	for len(data) > 0 {
		field, kind, size := protowire.ConsumeTag(data)
		if size < 0 {
			return false
		}
		data = data[size:]
		var number uint64
		var content []byte
		switch kind {
		case protowire.VarintType:
			number, size = protowire.ConsumeVarint(data)
		case protowire.BytesType:
			content, size = protowire.ConsumeBytes(data)
		default:
			size = protowire.ConsumeFieldValue(field, kind, data)
		}
		if size < 0 || !take(field, number, content) {
			return false
		}
		data = data[size:]
	}
	return true
}
