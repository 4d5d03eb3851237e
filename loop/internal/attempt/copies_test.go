package attempt

import (
	"strings"
	"testing"
)

func TestSecretsOfCopies(t *testing.T) {
	for _, each := range []struct {
		text, value string
		isWhole     bool
	}{
		{"PORT=8080\nHOST=localhost\n", "", false},
		{"export API_KEY='abcdef123456'\n", "abcdef123456", true},
		{"DB_PASSWORD=hunter2\n", "", true},
		{"DATABASE_URL=postgres://app:s3cretpassword@db/app\n", "s3cretpassword", true},
		{`{"client-secret": "abcdef123456"}`, "abcdef123456", true},
		{"maps: q7Rk2vXw9LmZp4TnB8cY\n", "q7Rk2vXw9LmZp4TnB8cY", true},
		{"0123456789abcdef0123456789abcdef\n", "0123456789abcdef0123456789abcdef", true},
		{"DB_PASSWORD=correcthorsebattery\n", "correcthorsebattery", true},
		{"API_KEY=your-key-goes-here\n", "", true},
	} {
		var copies Copies
		copies.add("file", each.text)
		var value string
		if len(copies.values) > 0 {
			value = copies.values[0].Value
		}
		if value != each.value || (len(copies.whole) > 0) != each.isWhole {
			t.Errorf("%q: got %+v", each.text, copies)
		}
	}
}

func FuzzCopies(f *testing.F) {
	f.Add("A_KEY=\"abcdef123456\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		var copies Copies
		copies.add("file", text)
		for _, found := range append(copies.values, copies.whole...) {
			if found.Value == "" || !strings.Contains(text, found.Value) {
				t.Errorf("%q is no part of %q", found.Value, text)
			}
		}
	})
}
