package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// jsonValue is JSON of no fixed shape, with its members in the order of the file.
type jsonValue struct {
	name     string // within its object
	scalar   string
	members  []jsonValue // of an object or an array
	isObject bool
}

// json returns a file's JSON, or nothing if it is not valid.
func (r *fileReader) json(file string) jsonValue { return r.parseJSON(file, 1, r.text(file)) }

// parseJSON reads the part of a file that starts on a line.
func (r *fileReader) parseJSON(file string, firstLine int, text string) jsonValue {
	data := []byte(text)
	var checked json.RawMessage
	err := json.Unmarshal(data, &checked)
	if err == nil {
		var v jsonValue
		if v, err = readValue(json.NewDecoder(bytes.NewReader(checked))); err == nil {
			return v
		}
	}
	line := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line = firstLine + bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		r.fail(file, 0, "the file is empty", formatNames())
	}
	r.fail(file, line, "this is not valid JSON: "+err.Error(), "mend it there; look for a comma, quote or bracket too many or too few")
	return jsonValue{}
}

func readValue(decoder *json.Decoder) (jsonValue, error) {
	decoder.UseNumber()
	token, err := decoder.Token()
	var v jsonValue
	switch token := token.(type) {
	case string:
		v.scalar = token
	case json.Number:
		v.scalar = token.String()
	case bool:
		v.scalar = map[bool]string{true: "true", false: "false"}[token]
	case json.Delim:
		v.isObject = token == '{'
		for decoder.More() {
			var name jsonValue
			if v.isObject {
				if name, err = readValue(decoder); err != nil {
					return v, err
				}
			}
			member, err := readValue(decoder)
			if err != nil {
				return v, err
			}
			member.name = name.scalar
			v.members = append(v.members, member)
		}
		_, err = decoder.Token()
	}
	return v, err
}

// is ignores the difference between dependsOn, depends_on and depends-on.
func (v jsonValue) is(names ...string) bool {
	return isOneOf(strings.ReplaceAll(strings.ReplaceAll(v.name, "_", ""), "-", ""), names...)
}

func (v jsonValue) isEmpty() bool { return v.scalar == "" && len(v.members) == 0 }

// get returns the member with the first of the names that is there and not empty.
func (v jsonValue) get(names ...string) jsonValue {
	for _, name := range names {
		if i := slices.IndexFunc(v.members, func(m jsonValue) bool { return m.is(name) && !m.isEmpty() }); i >= 0 {
			return v.members[i]
		}
	}
	return jsonValue{}
}

// list reads a lone value as a list, split at its commas.
func (v jsonValue) list() []jsonValue {
	list := v.members
	for part := range strings.SplitSeq(v.scalar, ",") {
		if part = strings.TrimSpace(part); part != "" && !isOneOf(part, "none") {
			list = append(list, jsonValue{scalar: part})
		}
	}
	return list
}

// String writes a value for a person: members become a nested list.
func (v jsonValue) String() string {
	var text strings.Builder
	if v.name != "" {
		text.WriteString(v.name + ": ")
	}
	text.WriteString(v.scalar)
	for _, member := range v.members {
		if !member.isEmpty() {
			text.WriteString("\n- " + strings.ReplaceAll(strings.TrimPrefix(member.String(), "\n"), "\n", "\n  "))
		}
	}
	return text.String()
}

// textExcept writes out an object's members, but for the named ones.
func (v jsonValue) textExcept(names ...string) string {
	var lines []string
	for _, member := range v.members {
		if !member.isEmpty() && !member.is(names...) {
			lines = append(lines, member.String())
		}
	}
	return strings.Join(lines, "\n")
}

// key returns what a reference names, whether it is an ID or an object with one.
func (v jsonValue) key() string { return cmp.Or(v.scalar, v.get("id").scalar) }
