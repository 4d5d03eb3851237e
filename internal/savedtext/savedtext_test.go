package savedtext

import "testing"

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"\xff\xfe\xe9\x00=\xd8\x00\xde": "é😀",
		"\xfe\xff\x00\xe9":              "é",
		"\xff\xfe":                      "",
		"\xff\xfea\x00b":                "\xff\xfea\x00b",
		"\ufeffcaf\xe9":                 "\ufeffcaf\xe9",
	} {
		if text, _ := Decode(saved); text != want {
			t.Errorf("%q gives %q, want %q", saved, text, want)
		}
	}
}

func FuzzNoByteIsLost(f *testing.F) {
	f.Add("\xff\xfea\x00\x00\xd8")
	f.Add("\xfe\xff\xfe\xff\x00a")
	f.Fuzz(func(t *testing.T, saved string) {
		if text, e := Decode(saved); e.Encode(text) != saved {
			t.Errorf("%q is saved again as %q", saved, e.Encode(text))
		}
	})
}
