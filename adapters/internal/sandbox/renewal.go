package sandbox

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
)

// loginFields are those of a login, or of an entry in it. Each agent has its own.
type loginFields = map[string]any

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
		if entry, isEntry := value.(loginFields); isEntry {
			ownersEntry, isOwners := owners[key].(loginFields)
			recordedEntry, _ := recorded[key].(loginFields)
			isRenewed = isOwners && renew(ownersEntry, recordedEntry, entry) || isRenewed
			continue
		}
		isOwnersChange := owners[key] != "" && !reflect.DeepEqual(owners[key], recorded[key])
		if !isOwnersChange && !reflect.DeepEqual(value, recorded[key]) && isRenewable(key, recorded[key], value) {
			changes[key] = value
			isRenewed = isRenewed || isText(recorded[key]) && isText(value)
		}
	}
	if isRenewed {
		maps.Copy(owners, changes)
	}
	return isRenewed
}

// isRenewable allows tokens, times and scopes. A new kind of login or a new address could have the
// owner's agent fetch settings from elsewhere, or run a command.
func isRenewable(key string, before, after any) bool {
	if before != nil && reflect.TypeOf(before) != reflect.TypeOf(after) {
		return false
	}
	switch key = strings.ToLower(key); key {
	case "scope", "scopes":
		return true
	case "type", "key", "auth_mode":
		return false
	}
	switch after := after.(type) {
	case string:
		return after != "" && !strings.Contains(after, "://") && !strings.HasSuffix(key, "url")
	case json.Number, bool:
		return true
	}
	return false
}

func isText(value any) bool {
	text, _ := value.(string)
	return text != ""
}

// parseLogin returns nil for anything but a JSON object.
func parseLogin(text []byte) (fields loginFields) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if !json.Valid(text) || decoder.Decode(&fields) != nil {
		return nil
	}
	return fields
}

func isBareToken(text []byte) bool { return !bytes.ContainsRune(text, '{') }

func isHalfWritten(text []byte) bool {
	return len(text) == 0 || !isBareToken(text) && !json.Valid(text)
}
