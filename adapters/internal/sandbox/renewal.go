package sandbox

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
)

// loginFields are those of a login, or of an entry in it. Each agent has its own.
type loginFields map[string]loginValue

// loginValue is a field's. That of a missing field has no kind.
type loginValue struct {
	kind  valueKind
	entry loginFields
	text  string // of a text; of anything else but an entry, its JSON
}

type valueKind int

const (
	noKind valueKind = iota // also of null
	entryKind
	textKind
	listKind
	numberOrFlagKind
)

// UnmarshalJSON reads any value.
func (v *loginValue) UnmarshalJSON(data []byte) error {
	switch v.kind = numberOrFlagKind; data[0] {
	case '{':
		v.kind = entryKind
		return json.Unmarshal(data, &v.entry)
	case '"':
		v.kind = textKind
		return json.Unmarshal(data, &v.text)
	case '[':
		v.kind = listKind
	case 'n':
		v.kind = noKind
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	v.text = compact.String()
	return err
}

// MarshalJSON writes the value as it was read.
func (v loginValue) MarshalJSON() ([]byte, error) {
	switch v.kind {
	case entryKind:
		return json.Marshal(v.entry)
	case textKind:
		return json.Marshal(v.text)
	default:
		return []byte(v.text), nil
	}
}

func (v loginValue) hasText() bool { return v.kind == textKind && v.text != "" }

// withRenewal returns the owner's login with the tokens that the copy has gained since both were as recorded.
func withRenewal(owners, recorded, copied []byte) []byte {
	if len(recorded) == 0 || len(copied) == 0 || bytes.Equal(copied, recorded) {
		return owners
	}
	if isBareToken(recorded) && isBareToken(copied) && bytes.Equal(owners, recorded) {
		return copied
	}
	fields, copiedFields := parseLogin(owners), parseLogin(copied)
	if !renew(fields, parseLogin(recorded), copiedFields) {
		return owners
	}
	if reflect.DeepEqual(fields, copiedFields) {
		return copied // in the agent's own layout
	}
	text, _ := json.MarshalIndent(fields, "", "  ") // all of it came from JSON
	return text
}

// renew changes an entry only if one of its texts was replaced by another. What the owner has changed since stays.
// So does what the agent has dropped or emptied, as Claude Code does with tokens that were refused.
func renew(owners, recorded, copied loginFields) (isRenewed bool) {
	changes := loginFields{}
	for key, value := range copied {
		if value.kind == entryKind {
			isRenewed = owners[key].kind == entryKind && renew(owners[key].entry, recorded[key].entry, value.entry) || isRenewed
			continue
		}
		isEmptied := owners[key].kind == textKind && owners[key].text == ""
		isOwnersChange := !isEmptied && !reflect.DeepEqual(owners[key], recorded[key])
		if !isOwnersChange && !reflect.DeepEqual(value, recorded[key]) && isRenewable(key, recorded[key], value) {
			changes[key] = value
			isRenewed = isRenewed || recorded[key].hasText() && value.hasText()
		}
	}
	if isRenewed {
		maps.Copy(owners, changes)
	}
	return isRenewed
}

// isRenewable allows tokens, times and scopes. A new kind of login or a new address could have the
// owner's agent fetch settings from elsewhere, or run a command.
func isRenewable(key string, before, after loginValue) bool {
	if before.kind != noKind && before.kind != after.kind {
		return false
	}
	switch key = strings.ToLower(key); key {
	case "scope", "scopes":
		return true
	case "type", "key", "auth_mode":
		return false
	}
	return after.kind == numberOrFlagKind || after.hasText() && !strings.Contains(after.text, "://") && !strings.HasSuffix(key, "url")
}

// parseLogin returns nil for anything but a JSON object.
func parseLogin(text []byte) (fields loginFields) {
	if json.Unmarshal(text, &fields) != nil {
		return nil
	}
	return fields
}

func isBareToken(text []byte) bool { return !bytes.ContainsRune(text, '{') }

func isHalfWritten(text []byte) bool {
	return len(text) == 0 || !isBareToken(text) && !json.Valid(text)
}
