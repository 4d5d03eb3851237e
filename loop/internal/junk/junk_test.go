package junk

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestGroup(t *testing.T) {
	for _, c := range []struct{ added, task, want string }{
		{"api/target/classes/a.xml api/target/shop.jar api/pom.xml", "", "api/target"},
		{"vendor/bundle/ruby/3.1.0/gems/a.rb vendor/own.rb", "", "vendor/bundle"},
		{"ios/Pods/Manifest.lock ios/Pods/A/a.m ios/Podfile", "", "ios/Pods"},
		{"coverage/lcov.info coverage/index.html src/coverage/rules.ts", "", "coverage"},
		{"a.o A.class debug.txt a.c", "", "A.class a.o debug.txt"},
		{"scratch.py tmp/a src/scratch.py src/tmp/a.go", "", "scratch.py tmp"},
		{"scratch.py tmp/.keep", "add scratch.py", ""},
		{"src/target/aim.go build/release.sh testdata/target/classes/a", "", ""},
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(Group(strings.Fields(c.added), c.task))), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.added, got, c.want)
		}
	}
}
