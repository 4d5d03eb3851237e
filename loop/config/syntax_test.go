package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatEditorsDoIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		"[\x00a\x00":                       "no byte order mark) save it as UTF-8",
		"[agent]\n# caf\xe9\n":             "kelix.toml:2: this line is not UTF-8",
		"[agent]\rmodel = 'a'\r":           "CR alone",
		"[agent]\r\nmodel\u00a0= 'a'\r\n":  "U+00A0",
		"\ufeff[agent]\n\u200bmodel = 'a'": "U+200B",
		"[agent]\nmodel = “a”\n":           "curly quote “ write TOML: text in straight quotes",
		strings.Repeat("#\n", largestFile): "over 256 KB",
	} {
		problems := Parse("kelix.toml", source).Problems
		if len(problems) != 1 || !strings.Contains(fmt.Sprint(problems[0], " ", problems[0].Hint), want) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}
