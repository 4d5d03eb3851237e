package config

import (
	"net/url"
	"strings"

	"github.com/BurntSushi/toml"
)

// Notify is the [notify] table: what each channel that is set is set to.
type Notify map[string]string

// NotifyCommand is the one key of [notify] that holds no URL.
const NotifyCommand = "command"

// NotifyKeys are the keys of [notify].
var NotifyKeys = []string{"webhook", "slack", "discord", "feishu", "ntfy", NotifyCommand}

func (n Notify) settings() (settings []setting) {
	for _, key := range NotifyKeys {
		s := setting{key: key, want: `a URL that starts with https:// or http://, or "$NAME" to read one from the environment`}
		switch s.doc = "the URL of an incoming webhook"; key {
		case "webhook":
			s.doc = "a URL that gets [JSON by POST](notify.md)"
		case "ntfy":
			s.doc = "the URL of a topic"
		case NotifyCommand:
			s.want, s.doc = "a command in quotes", "run through `sh`, with JSON on stdin"
		}
		isPlain := func(value string) bool { return key == NotifyCommand || VariableIn(value) != "" }
		s.read = func(meta toml.MetaData, raw toml.Primitive) bool {
			var value string
			if meta.PrimitiveDecode(raw, &value) != nil {
				return false
			}
			if value = strings.TrimSpace(value); value != "" && (isPlain(value) || IsURL(value)) {
				n[key] = value
			}
			return n[key] == value
		}
		s.show = func() string {
			switch {
			case n[key] == "":
				return ""
			case isPlain(n[key]):
				return literal(n[key])
			}
			return literal("[redacted]") // whoever has the URL can post
		}
		settings = append(settings, s)
	}
	return settings
}

// VariableIn returns the NAME of "$NAME" or "${NAME}", or else "".
func VariableIn(value string) string {
	name, found := strings.CutPrefix(value, "$")
	if strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		name = name[1 : len(name)-1]
	}
	if !found || strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}) {
		return ""
	}
	return name
}

// IsURL reports whether a message could be posted to the text.
func IsURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Hostname() != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}
