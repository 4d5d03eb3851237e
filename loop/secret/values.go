package secret

import "reflect"

// ScrubAll masks the secrets in every exported text of a value, so that a field which is added later
// is covered too. A string of a named type is one of kelix's own words, and stays.
func ScrubAll[T any](secrets Set, value *T) {
	secrets.scrubValue(reflect.ValueOf(value), map[pointer]bool{})
}

// pointer has a type too, since a struct and its first field have one address.
type pointer struct {
	address uintptr
	to      reflect.Type
}

// scrubValue follows each pointer once, since tasks and requirements point at each other.
func (s Set) scrubValue(v reflect.Value, seen map[pointer]bool) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Type() == reflect.TypeFor[string]() {
			if text := s.Scrub(v.String()); text != v.String() { // what has none may be shared, and is not written
				v.SetString(text)
			}
		}
	case reflect.Pointer:
		if p := (pointer{v.Pointer(), v.Type()}); !seen[p] {
			seen[p] = true
			s.scrubValue(v.Elem(), seen)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				s.scrubValue(field, seen)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.scrubValue(v.Index(i), seen)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			s.scrubValue(element, seen)
			v.SetMapIndex(key, element)
		}
	default:
	}
}
