package source

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestIsCode(t *testing.T) {
	for name := range strings.FieldsSeq(`a.go a.py src/a.js a.jsx a.mjs a.ts a.tsx lib.rs A.java a.c a.hpp a.cs a.kt a.rb
		a.php a.swift a.lua a.vue run.sh db/001.sql A.PY shop/setup.py shop/conf.py src/app/app.config.ts config.js
		src/main/java/com/example/A.java internal/docs/a.go`) {
		if !IsCode(name, "") {
			t.Errorf("%s is not taken for code", name)
		}
	}
	for name := range strings.FieldsSeq(`README.md a.rst a.txt a.json a.yaml a.toml pom.xml a.ini go.mod go.sum Cargo.lock
		Dockerfile Makefile .github/workflows/ci.yml a.css a.html a.png setup.py docs/conf.py noxfile.py vite.config.ts
		web/jest.config.mjs .eslintrc.js build.gradle build.gradle.kts Gemfile a.d.ts a.pyi examples/a/main.go LICENSE
		.gitignore`) {
		if IsCode(name, "") {
			t.Errorf("%s is taken for code", name)
		}
	}
	for text, want := range map[string]bool{"#!/bin/sh\n": true, "#!/usr/bin/env -S python3 -u\n": true, "#!/bin/other": true, "# hi\n": false} {
		if got := IsCode("bin/tool", text); got != want {
			t.Errorf("a file with %q: got %v", text, got)
		}
	}
}

func TestSameCode(t *testing.T) {
	for _, c := range []struct {
		path, before, after string
		same                bool
	}{
		{"a.go", "package a\nfunc f() { g(1) }", "// A.\r\npackage a\r\n\r\nfunc f() {\r\n\tg(\r\n1, // one\r\n)\r\n}\r\n", true},
		{"a.go", "package a\nvar s string", "package a\n//go:embed x\nvar s string", false},
		{"a.go", `var s = "// a"`, `var s = "// b"`, false},
		{"a.go", "// int a;\nimport \"C\"", "// int b;\nimport \"C\"", false},
		{"a.py", "def f():\n  return g(1,2)", "\uFEFF'''A.'''\ndef f():\n\t\"doc\"\n\treturn \\\n g(1,\n2,)  # b\n", true},
		{"a.py", "if a: b; c", "if a:\n    b\n    c\n", true},
		{"a.py", "if a:\n  b\n  c", "if a:\n  b\nc", false},
		{"a.py", "x = (1)", "x = (1,)", false},
		{"a.py", "x = a[1]", "x = a[1,]", false},
		{"a.py", "x = f(\n'''a''')", "x = f(\n'''b''')", false},
		{"a.py", "x = '# a'", "x = '# b'", false},
		{"a.py", "#!/bin/python2\n", "#!/bin/python3\n", false},
		{"a.py", "", "# soon\n", true},
		{"a.js", "a()\nb({x: 1})", "/** A. */\na();\nb({\n  x: 1,\n}); // b", true},
		{"a.js", "function f() { return a }", "function f() { return\n a }", false},
		{"a.js", "x = /[//]a/s", "x = /[//]b/s", false},
		{"a.js", "x = `${f({})} // a`", "x = `${f({})} // b`", false},
		{"a.jsx", "x = <p>it's // a</p>", "x = <p>it's // b</p>", false},
		{"a.tsx", "x = <p>it's</p> // a", "x = <p>it's</p> // b", true},
		{"a.ts", "let a: Array<string> = b<c // a", "let a: Array<string> = b < c // b", true},
		{"a.rs", "fn f<'a>() {}", "//! A.\n/// B.\nfn f<'a>() { /* a /* b */ c */ }", true},
		{"a.rs", `f(r#"a"#, /* a */ "b")`, `f(r#"a"#, /* b */ "b")`, true},
		{"a.rs", `f(r#"" // a"#)`, `f(r#"" // b"#)`, false},
		{"a.rs", "fn f() {}", "#[inline]\nfn f() {}", false},
		{"A.java", "class A {}", "/** A. */ class A {\n} // a", true},
		{"A.java", "s = \"\"\"\n\" // a\n\"\"\";", "s = \"\"\"\n\" // b\n\"\"\";", false},
		{"a.c", "#define A 1 // a\n", "#define A 1 // b\n", true},
		{"a.c", "#define A 1\n", "#define A 2\n", false},
		{"a.php", "<?php $a = '// a'; # a", "<?php $a = '// a'; # b", true},
		{"a.rb", "a = 1 # a", "a = 1 # b", true},
		{"a.sh", "if a; then b; fi", "# A.\nif a\nthen\n  b # b\nfi\n", true},
		{"a.sh", "cat <<E\n# a\nE\n", "cat <<E\n# b\nE\n", false},
		{"a.sql", "SELECT 1;", "-- one\n\nSELECT 1;\n", true},
		{"a.sql", "SELECT 1;", "SELECT 2;", false},
		{"a.md", "# a", "# b", false},
	} {
		if got := SameCode(File{c.path, c.before, c.after}); got != c.same {
			t.Errorf("%s: %q and %q: got %v", c.path, c.before, c.after, got)
		}
	}
}

func TestWithTestsOf(t *testing.T) {
	const (
		oldCode, newCode   = "fn f() -> u8 { 1 }\n", "fn f() -> u8 { 2 }\n"
		oldTests, newTests = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { g(\"}\") }\n}\n", "\n/// B.\n#[ignore]\n#[tokio::test]\nasync fn b() {}\n"
		kept               = "#[cfg(not(test))]\nfn a() {}\n#[cfg(any(test, unix))]\nfn b() {}\n// #[test]\nconst S: &str = \"#[test]\";\n"
	)
	for name, c := range map[string]struct{ code, other, want string }{
		"replaced":         {oldCode + oldTests, newCode + newTests, oldCode + newTests},
		"added":            {oldCode, newCode + oldTests + newTests, oldCode + oldTests + newTests},
		"removed":          {oldCode + oldTests + newCode, "", oldCode + newCode},
		"new file":         {"", newCode + newTests, newTests},
		"no final newline": {"fn f() {} // f", "#[test] fn a() {}", "fn f() {} // f\n#[test] fn a() {}"},
		"other forms": {
			"//! A.\n#[cfg(test)]\nmod tests;\n#[cfg(all(unix, test))]\nuse a::{b, c};\n#[cfg(test)]\nconst P: A = A { a: 1 };\n" + oldCode,
			"", "//! A.\n" + oldCode,
		},
		"nested":          {"mod a {\n" + oldCode + oldTests + "}\n", "mod a {\n" + newCode + newTests + "}\n", "mod a {\n" + oldCode + newTests + "}\n"},
		"in an impl":      {"impl A {\n}\n", "impl A {\n#[cfg(test)]\nfn a<T, U>() {}\n}\n", "impl A {\n#[cfg(test)]\nfn a<T, U>() {}\n}\n"},
		"in a new module": {oldCode, "mod a {\n" + newCode + newTests + "}\n", oldCode + "mod a {\n" + newTests + "}\n"},
		"whole file":      {"#![cfg(test)]\nfn a() {}\n", "", ""},
		"not tests":       {kept, "", kept},
	} {
		if diff := cmp.Diff(c.want, WithTestsOf("src/lib.rs", c.code, c.other)); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
	}
	if got := WithTestsOf("a.go", oldTests, ""); got != oldTests {
		t.Errorf("another language lost its text: %q", got)
	}
}
