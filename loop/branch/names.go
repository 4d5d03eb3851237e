package branch

import (
	"fmt"
	"strings"
)

// RefName returns a ref under refs/kelix/ that is valid whatever the parts hold.
func RefName(kind string, parts ...string) string {
	name := "refs/kelix/" + kind
	for _, part := range parts {
		name += "/" + Escape(part)
	}
	return name
}

// Escape makes a name safe as one element of a path or a ref.
func Escape(name string) string {
	var out strings.Builder
	for _, c := range []byte(name) {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' || c == '_' || c >= 0x80 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}
