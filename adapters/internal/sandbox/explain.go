package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"kelix/markdown/lazy"
)

// tail keeps the end of a command's two streams.
type tail struct {
	mutex sync.Mutex
	text  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 32 << 10
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.text = append(t.text, data...); len(t.text) > 2*kept {
		t.text = append(t.text[:0], t.text[len(t.text)-kept:]...)
	}
	return len(data), nil
}

func (t *tail) String() string { return string(t.text) }

var (
	refusal      = lazy.Regexp(`(?i)permission denied|not permitted|access ?denied|read-only file system|\bE(ACCES|PERM|ROFS)\b`)
	absence      = lazy.Regexp(`(?i)no ?such ?file|not ?found|nonexistent|does not exist|(can(not|'t)|could( not|n't)|unable to|failed to) (open|find|access|read|load|stat|cd|connect)|\bENOENT\b`)
	writing      = lazy.Regexp(`(?i)read-only|\bEROFS\b|\b(creat|writ|mkdir|mktemp|touch|remov|renam|unlink|tee:)`)
	noNetwork    = lazy.Regexp(`(?i)network is unreachable|connection refused|resolve host|name resolution|no such host|unknown ?host|\bE(CONNREFUSED|NETUNREACH|AI_AGAIN|NOTFOUND)\b`)
	request      = lazy.Regexp(`\b(GET|HEAD|POST|PUT|PATCH|DELETE) /\S*`)
	notSet       = lazy.Regexp(`(?i)\bset\b|unset|unbound|defined|KeyError|requir|missing|empty|null|\bno\b|not (found|present)|provide|need`)
	absolutePath = lazy.Regexp(`['"‘\x60](/[^'"’\x60\n]+)['"’\x60]|(?:^|: )(/[^:\n]+):|(?:^|unix://|[\s(=])(/[^\s:;,'"()]+)`)
)

// explain returns what a failed command seems to have been denied, and the key that allows it, or "".
func explain(p policy, home string, withheld []string, printed string) (denial string, isOfPath bool) {
	lines := strings.Split(request().ReplaceAllString(printed, ""), "\n")
	for i, line := range slices.Backward(lines) {
		if refusal().MatchString(line) || absence().MatchString(line) {
			// Some tools name the path first, and give the cause on a line of its own.
			if !absolutePath().MatchString(line) {
				line = strings.Join(lines[max(0, i-3):i+1], "\n")
			}
			for _, match := range slices.Backward(absolutePath().FindAllStringSubmatch(line, -1)) {
				if denial = p.denial(filepath.Clean(strings.TrimRight(match[1]+match[2]+match[3], ".")), home, line); denial != "" {
					return denial, true
				}
			}
		}
	}
	if p.isOffline && noNetwork().MatchString(printed) {
		return `the sandbox gives checks no network; [sandbox] network = "open" would`, false
	}
	for _, name := range withheld {
		isMissed := func(line string) bool { return strings.Contains(line, name) && notSet().MatchString(line) }
		if len(name) > len("TOKEN") && slices.ContainsFunc(lines, isMissed) { // a shorter name is too common a word
			return fmt.Sprintf("the sandbox withholds $%s; to pass it on, add it to [sandbox] env", name), false
		}
	}
	return "", false
}

// denial judges a path on a line that reports an error.
func (p policy) denial(path, home, line string) string {
	isRefused, isWrite := refusal().MatchString(line), writing().MatchString(strings.ReplaceAll(line, path, ""))
	if name, isInHome := relativeTo(home, path); isInHome {
		// Only what is a link, or is missing inside and there for the owner, can be the sandbox's doing.
		path = filepath.Join(p.host.home, name)
		isOwners := p.host.exists(path) || isWrite && filepath.Dir(name) != "." && p.host.exists(filepath.Dir(path))
		if !isLinked(p.homeLinks, name) && (isRefused || !isOwners) {
			return ""
		}
	}
	followed := p.clone()
	resolved, reached := followed.resolve(path)
	if venv := p.hiddenVenvOf(path); venv != "" && !isWrite {
		path, resolved, reached = venv, venv, venv
	}
	a := p.accessTo(reached)
	// A folder on the way to one that may be reached is there inside too.
	isThere := !isRefused && a == hidden && p.holdsShown(reached)
	switch {
	case a == writable || reached == "/" || contains("/proc", path):
	case resolved != "" && !isWrite && (a == hidden || !isRefused && p.hidesOneOf(followed.links)):
		if isThere || !p.host.permits(resolved, unix.R_OK) {
			return ""
		}
		return fmt.Sprintf("the sandbox hides %s; to let it be read, add it to [sandbox] read", p.host.shorten(path))
	case !p.host.permits(reached, unix.W_OK):
	// A program on the line is more likely the one that reports the error.
	case isRefused && !p.host.isProgram(resolved), isWrite && a == hidden && p.host.exists(filepath.Dir(path)):
		fix := "add it"
		if resolved == "" && p.holdsHidden(reached) { // such as the home folder, which nobody should open whole
			fix = "make it and add it"
		} else if resolved == "" {
			fix = "add " + p.host.shorten(reached)
		}
		return fmt.Sprintf("the sandbox forbids writing to %s; to allow that, %s to [sandbox] write", p.host.shorten(path), fix)
	}
	return ""
}

func (p policy) holdsShown(folder string) bool {
	return slices.ContainsFunc(p.paths(), func(other string) bool { return p.rules[other] != hidden && contains(folder, other) })
}

// hidesOneOf reports whether one of the links is missing inside, though what it leads to may be there.
func (p policy) hidesOneOf(links map[string]string) bool {
	for link := range links {
		if p.links[link] == "" && p.accessTo(link) == hidden {
			return true
		}
	}
	return false
}

// hiddenVenvOf returns the virtual environment that a path is in, if that is hidden. No part of one is of use alone.
func (p policy) hiddenVenvOf(path string) string {
	for folder := filepath.Dir(path); len(folder) > 1; folder = filepath.Dir(folder) {
		if p.host.exists(filepath.Join(folder, "pyvenv.cfg")) {
			if resolved, _ := p.clone().resolve(folder); resolved != "" && p.accessTo(resolved) == hidden {
				return resolved
			}
		}
	}
	return ""
}
