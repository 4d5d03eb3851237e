package source

import (
	"path"
	"strings"

	"github.com/alecthomas/chroma"
	"github.com/alecthomas/chroma/lexers/j"
	"github.com/alecthomas/chroma/lexers/k"
	"github.com/alecthomas/chroma/lexers/p"
	"github.com/alecthomas/chroma/lexers/r"
)

// family says how much of a language's structure is understood.
type family int

const (
	unread  family = iota // no lexer, and so no mutants
	lexical               // operators and literals only
	likeC                 // those, and conditions
	golang
	shell
	python
	javascript
	typescript
	java
	rust
)

// language is how to read one kind of file.
//
// The lexers are those of chroma 0.10, the last version that has them in several packages. Later versions register
// all of theirs as the program starts, which takes from 1.4 to 9 ms of every command. The package with the C
// lexers is slow to start too, so Java's lexer reads the languages that write comments and strings as Java does.
type language struct {
	family     family
	lexer      chroma.Lexer
	correction correction
	chars      bool   // single quotes hold one character
	lineEnds   bool   // a line break can end a statement
	comment    string // starts a comment, where there is no lexer
}

func languageOf(name, text string) (lang language, known bool) {
	ext := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if ext == "" {
		if ext = interpreter(text); ext == "" {
			return language{}, false
		}
		lang, _ = languageNamed(ext)
		return lang, true
	}
	return languageNamed(ext)
}

// languageNamed takes a file's extension or an interpreter's name.
func languageNamed(name string) (lang language, known bool) {
	for _, row := range []struct {
		names string
		language
	}{
		{"go", language{family: golang, chars: true}},
		{"sh bash ksh dash zsh", language{family: shell, comment: "#"}},
		{"py pyw python pypy", language{family: python, lexer: p.Python}},
		{"js jsx mjs cjs node", language{family: javascript, lexer: jsxLexer, lineEnds: true}},
		{"tsx", language{family: typescript, lexer: jsxLexer, lineEnds: true}},
		{"ts mts cts deno bun ts-node", language{family: typescript, lexer: scriptLexer, lineEnds: true}},
		{"rs", language{family: rust, lexer: r.Rust, correction: rustRawString, chars: true}},
		{"java", language{family: java, lexer: j.Java, correction: textBlock, chars: true}},
		{"c h cc cpp cxx hh hpp hxx m mm cu cs", language{family: likeC, lexer: j.Java, correction: cText, chars: true}},
		{"scala swift zig", language{family: lexical, lexer: j.Java, correction: textBlock, chars: true, lineEnds: true}},
		{"dart groovy sol", language{family: likeC, lexer: j.Java, correction: singleQuoted, lineEnds: true}},
		{"php", language{family: likeC, lexer: j.Java, correction: phpText}},
		{"kt kts", language{family: likeC, lexer: k.Kotlin, chars: true, lineEnds: true}},
		{"rb ruby", language{family: lexical, lexer: r.Ruby, correction: rubyHeredoc, lineEnds: true}},
		{"pl pm perl", language{family: lexical, lexer: p.Perl}},
		{"jl julia", language{family: lexical, lexer: j.Julia, chars: true, lineEnds: true}},
		{"r rscript", language{family: lexical, lexer: r.R, lineEnds: true}},
		{"sql lua hs elm purs adb ads vhd vhdl", language{comment: "--"}},
		{"ex exs nim cr tcl awk fish ps1 psm1 coffee gd pyx raku", language{comment: "#"}},
		{"clj cljs cljc lisp el scm rkt asm", language{comment: ";"}},
		{"erl hrl", language{comment: "%"}},
		{"fs fsx v sv pas gleam odin hx res glsl wgsl hlsl", language{comment: "//"}},
		{"vue svelte astro ml mli vb vbs bat cmd f f90 f95 cob s vim", language{}},
	} {
		if among(name, row.names) {
			return row.language, true
		}
	}
	return language{}, false
}

// interpreter returns the program that a script's first line names, without its version.
func interpreter(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	command, ok := strings.CutPrefix(strings.TrimPrefix(line, byteOrderMark), "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if word = path.Base(word); word != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.ToLower(strings.TrimRight(word, "0123456789."))
		}
	}
	return ""
}

// isDocument reports whether a file is in a folder of docs or examples. Below a source root, such a name is a package's.
func isDocument(name string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(name)), "/") {
		if among(folder, "src lib internal pkg app java com org") {
			return false
		}
		if among(folder, "docs doc examples example _examples") {
			return true
		}
	}
	return false
}

// isConfig reports whether a file in a programming language only configures a tool or declares types.
func isConfig(name string) bool {
	base := strings.ToLower(path.Base(name))
	stem, ext := strings.TrimSuffix(base, path.Ext(base)), strings.TrimPrefix(path.Ext(base), ".")
	if among(ext, "js mjs cjs ts mts cts") {
		inSource := strings.Contains("/"+name, "/src/") // where app.config.ts is a part of the program
		return path.Ext(stem) == ".d" || among(stem, "gulpfile gruntfile") ||
			strings.HasPrefix(stem, ".") && strings.HasSuffix(stem, "rc") ||
			!inSource && (strings.Contains(base, ".config.") || strings.Contains(base, ".conf."))
	}
	if base == "setup.py" { // deeper down, it is a module like any other
		return strings.Count(name, "/") == 0 || strings.Count(name, "/") == 2 && strings.HasPrefix(name, "packages/")
	}
	return strings.HasSuffix(base, ".gradle.kts") || strings.HasPrefix(name, ".github/workflows/") ||
		strings.Contains("/"+name, "/.husky/") ||
		among(base, "noxfile.py conanfile.py package.swift mix.exs project.clj build.zig module-info.java "+
			"package-info.java gradlew gradlew.bat mvnw mvnw.cmd makefile dockerfile jenkinsfile gemfile rakefile justfile")
}

// among reports whether a word is in a list of words with spaces between them.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}
