package secret

import "reflect"

// ScrubAll masks the secrets in every exported text of a value, so that a field which is added later
// is covered too. A string of a named type is one of kelix's own words, and stays.
func ScrubAll[T any](secrets Set, value *T) { secrets.scrubValue(reflect.ValueOf(value)) }

func (s Set) scrubValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Type() == reflect.TypeFor[string]() {
			if text := s.Scrub(v.String()); text != v.String() { // what has none may be shared, and is not written
				v.SetString(text)
			}
		}
	case reflect.Pointer:
		s.scrubValue(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				s.scrubValue(field)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.scrubValue(v.Index(i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			s.scrubValue(element)
			v.SetMapIndex(key, element)
		}
	default:
	}
}
