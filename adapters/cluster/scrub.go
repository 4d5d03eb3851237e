package cluster

import (
	"bytes"
	"io"
	"reflect"

	"kelix/loop/secret"
	"kelix/loop/site"
)

// scrub masks the secrets in every text of a value, so that a field which is
// added later is covered too.
func scrub[T site.Result | site.Progress | *failure](secrets secret.Set, value *T) {
	scrubValue(secrets, reflect.ValueOf(value))
}

func scrubValue(secrets secret.Set, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Type() != reflect.TypeFor[site.AgentEnding]() {
			v.SetString(secrets.Scrub(v.String()))
		}
	case reflect.Pointer:
		scrubValue(secrets, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				scrubValue(secrets, v.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			scrubValue(secrets, v.Index(i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			scrubValue(secrets, element)
			v.SetMapIndex(key, element)
		}
	default:
	}
}

// scrubber passes output on by whole lines, since a write may end inside a secret.
type scrubber struct {
	secrets secret.Set
	to      io.Writer
	pending []byte
}

// Write never fails: once the coordinator is gone, the process is ended anyway.
func (s *scrubber) Write(p []byte) (int, error) {
	const longestSecret = 8 << 10
	s.pending = append(s.pending, p...)
	switch end := bytes.LastIndexByte(s.pending, '\n') + 1; {
	case len(s.pending) < 8*longestSecret && secret.InsideKey(s.pending):
	case end > 0:
		s.forward(s.secrets.Scrub(string(s.pending[:end])))
		s.pending = append(s.pending[:0], s.pending[end:]...)
	case len(s.pending) > 16*longestSecret:
		text := s.secrets.Scrub(string(s.pending))
		held := max(0, len(text)-longestSecret)
		s.forward(text[:held])
		s.pending = append(s.pending[:0], text[held:]...)
	}
	return len(p), nil
}

func (s *scrubber) flush() {
	s.forward(s.secrets.Scrub(string(s.pending)))
	s.pending = nil
}

func (s *scrubber) forward(text string) {
	if text != "" {
		_, _ = io.WriteString(s.to, text) // as in Write
	}
}
