// Package junk tells by their paths what tools and agents leave lying about from what is work.
package junk

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kelix/internal/source"
)

// These are patterns for one part of a path.
var (
	caches = strings.Fields(`__pycache__ *.pyc .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .ipynb_checkpoints .coverage htmlcov
		.gradle .next .nuxt .svelte-kit .turbo .parcel-cache .sass-cache .eslintcache *.tsbuildinfo .nyc_output .dart_tool .zig-cache .cache .gocache
		*.class .vite .angular .expo .pyre .pytype .stack-work dist-newstyle .npm .m2
		.phpunit.result.cache .aider.chat.history.md .aider.input.history .aider.tags.cache.* .DS_Store Thumbs.db .*.swp .*.swo`)
	dependencies = strings.Fields(`node_modules bower_components .pnpm-store .venv site-packages __pypackages__ *.egg-info .terraform`)
	scratch      = strings.Fields(`*.log *.tmp *.bak *.orig *.rej *~ nohup.out a.out cover.out coverage.out coverage.xml lcov.info junit.xml
		*.o *.pid *.prof *.pprof *.profraw *.gcda *.gcno *.stackdump *.tap`)
	savedOutput = []string{"{test,tests,pytest,jest,build,lint,debug,run,check}[_.-]{out,output,result,results,log}.{txt,out,xml,json}", "{out,output,debug}.txt"}
	// scratchAtTop are too plain as names to be scratch anywhere else.
	scratchAtTop = strings.Fields(`scratch scratch.* tmp tmp.* .tmp`)

	fixtures = strings.Fields(`testdata test_data test-data fixture fixtures __fixtures__ golden snapshots __snapshots__`)
	examples = strings.Fields(`test tests __tests__ spec example examples sample samples doc docs data resources`)
	outputs  = strings.Fields(`.* build _build dist out output target bin obj coverage tmp temp log logs vendor venv env deps gen generated _site public test-results *-report cmake-build-*`)
	sources  = strings.Fields(`src lib app cmd internal pkg`)
)

// signs are the files by which a tool marks a folder of any name as its own, each
// from that folder.
var signs = []string{"pyvenv.cfg", "CACHEDIR.TAG", ".rustc_info.json", "CMakeCache.txt", "conda-meta/history", "lcov-report/index.html", "coverage-final.json"}

// namedSigns do the same for a folder whose name alone says too little. Each is the start of a path from above it.
var namedSigns = strings.Fields(`Pods/Manifest.lock vendor/bundle/ruby/ target/classes/ target/maven-status/ target/surefire-reports/ build/classes/ build/tmp/
	coverage/lcov.info obj/project.assets.json`)

// vendorSigns do the same for a folder named vendor, which a task may be about.
var vendorSigns = []string{"vendor/modules.txt", "vendor/autoload.php"}

// fits is called for each part of each new path, so it spares most of them the glob.
func fits(patterns []string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			return pattern == name || strings.Contains(pattern, "*") && doublestar.MatchUnvalidated(pattern, name)
		})
	})
}

func isScratch(name string) bool {
	return fits(scratch, name) || slices.ContainsFunc(savedOutput, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// IsFixture reports whether a path is among a test's inputs, which may hold anything.
func IsFixture(file string) bool { return fits(fixtures, strings.Split(path.Dir(file), "/")...) }

// Is reports whether a path is a cache's, an installed package's or scratch output.
func Is(file string) bool { return rootOf(file, nil, "") != "" }

// Group sorts the junk among new files by the folder or the file that makes it so. The
// task's text keeps the scratch files that it names.
func Group(added []string, task string) map[string][]string {
	marked, found := map[string]bool{}, map[string][]string{}
	for _, file := range added {
		for _, sign := range signs {
			if dir, ok := strings.CutSuffix(file, "/"+sign); ok {
				marked[dir] = true
			}
		}
		for _, sign := range namedSigns {
			if at := strings.Index("/"+file, "/"+sign); at >= 0 {
				marked[file[:at]+path.Dir(strings.TrimSuffix(sign, "/"))] = true
			}
		}
		if slices.ContainsFunc(vendorSigns, func(sign string) bool { return strings.HasSuffix("/"+file, "/"+sign) }) && !strings.Contains(strings.ToLower(task), "vendor") {
			marked[path.Dir(file)] = true
		}
	}
	for _, file := range added {
		if root := rootOf(file, marked, task); root != "" {
			found[root] = append(found[root], file)
		}
	}
	return found
}

func rootOf(file string, marked map[string]bool, task string) string {
	parts := strings.Split(file, "/")
	for i, name := range parts {
		root, above := strings.Join(parts[:i+1], "/"), parts[:i]
		switch {
		case fits(caches, name):
			return root
		case fits(fixtures, above...):
		case fits(dependencies, name), marked[root]:
			return root
		case root == file && isScratch(name) && !fits(examples, above...) && !strings.Contains(task, name):
			return root
		case i == 0 && fits(scratchAtTop, name) && !strings.Contains(task, name) && !strings.HasSuffix(file, "keep"):
			return root
		}
	}
	return ""
}

// IsProgram reports whether a file is a compiled program or a core dump, outside the tests' inputs.
// It reads only a file whose name allows that.
func IsProgram(file string, read func() string) bool {
	if !slices.Contains([]string{"", ".exe", ".test", ".out"}, path.Ext(file)) || IsFixture(file) {
		return false
	}
	const elf, machO, windows = "\x7fELF", "\xcf\xfa\xed\xfe", "MZ\x90\x00"
	text := read()
	return slices.Contains([]string{elf, machO, windows}, text[:min(len(text), len(elf))])
}

// IsOutput reports whether a folder is one that builds write to, unless the task's text names it.
func IsOutput(dir, task string) bool {
	return Is(dir) || fits(outputs, path.Base(dir)) && !strings.Contains(task, dir+"/") &&
		(strings.HasPrefix(path.Base(dir), ".") || !fits(sources, strings.Split(path.Dir(dir), "/")...))
}

var writtenByHand = strings.Fields(`.md .rst .txt .json .yaml .yml .toml .ini .cfg .conf .xml .sql .csv .html .css .scss .sh .proto .graphql .vue .svelte`)

// LooksLikeWork reports whether a file is of a kind that people write.
func LooksLikeWork(file string) bool {
	return !Is(file) && (source.IsCode(file, "") || slices.Contains(writtenByHand, path.Ext(file)))
}
