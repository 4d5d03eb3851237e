package sandbox

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"kelix/loop/config"
)

type access int

const (
	hidden access = iota
	readable
	writable
)

// policy says what a command can reach. The rule of the nearest folder above a path counts, and with none the path is hidden.
type policy struct {
	rules     map[string]access // by paths with no link in them
	links     map[string]string // the symbolic links on the way to those paths
	temp      string
	isOffline bool
	// homeLinks are the owner's files that the sandbox's home folder has at their usual paths.
	homeLinks map[string]string

	host     host
	checkout string
}

// newPolicy returns what all commands in a worktree may reach. It changes nothing.
func newPolicy(h host, settings config.Sandbox, place Place) policy {
	p := policy{host: h, rules: map[string]access{}, links: map[string]string{}, homeLinks: map[string]string{}}
	p.checkout, _ = p.resolve(place.Checkout)
	p.temp, _ = p.resolve(place.Temp)
	for _, path := range h.system {
		p.allow(path, readable)
	}
	for _, path := range slices.Concat([]string{place.Checkout, h.home}, place.Private) {
		// Some accounts have the root, or a folder of the system, for a home.
		if resolved, _ := p.resolve(path); resolved != "" && resolved != "/" && !slices.Contains(h.system, path) {
			p.rules[resolved] = hidden
		}
	}
	// What may be written comes first, so that no link in it is followed.
	for _, path := range []string{place.Worktree, place.Temp, place.home()} {
		p.allow(path, writable)
	}
	p.allowNamed(settings.Write, writable)
	p.allowNamed(settings.Read, readable)
	for _, path := range place.Borrowed {
		mode, exists := h.mode(path)
		// Git's settings name some of these files from ~.
		if name, isInHome := relativeTo(h.home, path); p.allow(path, readable) != "" && isInHome && exists && mode.IsRegular() {
			p.linkInHome(name, path, readable)
		}
	}
	p.allowToolchains()
	return p
}

func (p policy) clone() policy {
	p.rules, p.links, p.homeLinks = maps.Clone(p.rules), maps.Clone(p.links), maps.Clone(p.homeLinks)
	return p
}

// accessTo takes a path with no link in it.
func (p policy) accessTo(path string) access { return p.rules[p.ruleOver(path)] }

// ruleOver returns the path of the rule that counts for another, or the root.
func (p policy) ruleOver(path string) string {
	if _, found := p.rules[path]; found || len(path) <= 1 {
		return path
	}
	return p.ruleOver(filepath.Dir(path))
}

// paths returns those of the rules, each folder before what is in it.
func (p policy) paths() []string { return slices.Sorted(maps.Keys(p.rules)) }

// holdsHidden reports whether a folder is one of the hidden ones, or has one in it.
func (p policy) holdsHidden(folder string) bool {
	for other, rule := range p.rules {
		if rule == hidden && contains(folder, other) {
			return true
		}
	}
	return false
}

// withoutHidden splits a folder into the parts that hold nothing hidden.
func (p policy) withoutHidden(path string) (parts []string) {
	if !p.holdsHidden(path) {
		return []string{path}
	}
	for _, entry := range p.host.list(path) {
		if inner := filepath.Join(path, entry.Name()); entry.Type() != fs.ModeSymlink && p.accessTo(inner) != hidden {
			parts = append(parts, p.withoutHidden(inner)...)
		}
	}
	return parts
}

// allow opens a path that kelix has chosen, unless that would show one of the hidden folders whole.
func (p policy) allow(path string, a access) (resolved string) {
	if resolved, _ = p.resolve(path); resolved == "" || p.holdsHidden(resolved) {
		return ""
	}
	p.set(resolved, a)
	return resolved
}

// allowNamed opens the paths that the owner has named, with all that is in them.
func (p policy) allowNamed(names []string, a access) {
	var paths []string
	for _, name := range names {
		paths = append(paths, p.host.expand(name))
	}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		resolved, _ := p.resolve(path)
		if resolved == "" {
			continue
		}
		maps.DeleteFunc(p.rules, func(other string, rule access) bool { return rule == hidden && contains(resolved, other) })
		p.set(resolved, a)
		if name, isInHome := relativeTo(p.host.home, path); isInHome {
			p.linkInHome(name, path, a)
		} else if contains(path, p.host.home) {
			p.linkInHome(".", p.host.home, a)
		}
	}
}

func (p policy) set(path string, a access) {
	if p.accessTo(path) < a {
		maps.DeleteFunc(p.rules, func(other string, rule access) bool { return rule <= a && contains(path, other) })
		p.rules[path] = a
	}
}

// linkInHome has ~/name lead to the owner's path, unless that would make one of the project's caches read-only.
func (p policy) linkInHome(name, path string, a access) {
	holdsCache := slices.ContainsFunc(ownFolders, func(own string) bool { return contains(name, own) })
	for linked := range p.homeLinks {
		if contains(linked, name) {
			return
		}
	}
	switch {
	case name != "." && (!holdsCache || a == writable):
		p.homeLinks[name] = path
	case !slices.Contains(ownFolders, name):
		for _, entry := range p.host.list(path) {
			p.linkInHome(filepath.Join(name, entry.Name()), filepath.Join(path, entry.Name()), a)
		}
	}
}

// resolve returns a path with no link in it, or "" if it is not there. The last part that is there is returned too.
// Links that an agent may have made lead nowhere: those where it can write, and those that may have landed in the checkout.
func (p policy) resolve(path string) (resolved, reached string) {
	const mostLinks = 40
	if !filepath.IsAbs(path) {
		return "", ""
	}
	reached, rest, followed, mayHaveLanded := "/", strings.Split(path, "/"), 0, false
	for len(rest) > 0 {
		next := filepath.Join(reached, rest[0])
		info, err := fs.Lstat(p.host.files, fsName(next))
		if rest = rest[1:]; err != nil {
			return "", reached
		} else if info.Mode().Type() != fs.ModeSymlink {
			reached = next
			continue
		}
		target, err := fs.ReadLink(p.host.files, fsName(next))
		if followed++; err != nil || followed > mostLinks || p.accessTo(reached) == writable {
			return "", reached
		}
		mayHaveLanded = mayHaveLanded || p.checkout != "" && contains(p.checkout, next) && !contains(p.checkout+"/.git", next)
		p.links[next], rest = target, append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			reached = "/"
		}
	}
	if mayHaveLanded && !p.host.isProgram(reached) && !p.isInstallation(reached) {
		return "", reached
	}
	return reached, reached
}
