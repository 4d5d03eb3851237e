package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Agent says what an agent keeps in the home folder. Inside it has a copy, which no check can read.
type Agent struct {
	Name string
	// State is all that it writes. A folder ends in a slash.
	State []string
	// Settings, which may have stars, are taken from the owner's state before each run, and never written back.
	Settings []string
	// Logins are files in the state, whose renewed tokens are written back.
	Logins []string
	// Reads are further folders that it may read.
	Reads []string
	// Words are those of the owner's command line. It may read the programs and files that they name in full.
	Words []string
	// FromHome are those of the words that a shell inside will look for under its own HOME, by their paths there.
	FromHome []string
	// WrapLength is how many of its command's words are a bubblewrap line, whose bwrap has to start outside.
	WrapLength int
}

// ForAgent returns a shell whose commands also get an agent's state.
func (s *Shell) ForAgent(agent Agent) *Shell {
	own := *s
	if own.agent = agent; agent.WrapLength > 0 {
		own.mechanism = mechanismInsideWrap()
	}
	own.agent.Words = slices.DeleteFunc(slices.Clone(agent.Words), s.host.isPrivate)
	for _, name := range agent.FromHome {
		path := filepath.Join(s.host.home, name)
		if mode, exists := s.host.mode(path); exists && mode.IsRegular() && !s.host.isPrivate(path) {
			own.agent.Reads = append(slices.Clip(own.agent.Reads), name)
		}
	}
	return &own
}

func (a *Agent) folder(place Place) string { return filepath.Join(place.Project, "agents", a.Name) }

func (a *Agent) allowState(p policy, place Place) {
	if len(a.State) > 0 {
		p.allow(a.folder(place), writable)
	}
	for _, word := range a.Words {
		if mode, exists := p.host.mode(word); exists && mode.IsRegular() {
			p.allowProgram(word)
			p.allow(word, readable)
		}
	}
	for _, pattern := range slices.Concat(a.Settings, a.Reads) {
		_, found := p.host.globHome(pattern)
		for _, path := range found {
			p.allow(path, readable)
		}
	}
}

// bringIn puts the owner's settings and logins into the agent's state, and that into the home folder.
func (a *Agent) bringIn(h host, place Place, homeLinks map[string]string) error {
	if len(a.State)+len(a.Reads) == 0 {
		return nil
	}
	if err := os.MkdirAll(a.folder(place), 0o700); err != nil {
		return err
	}
	home, err := os.OpenRoot(place.home())
	if err != nil {
		return err
	}
	defer home.Close()
	state, err := os.OpenRoot(a.folder(place))
	if err != nil {
		return err
	}
	defer state.Close()
	for _, name := range a.State {
		if strings.HasSuffix(name, "/") {
			err = cmp.Or(err, makeFolder(state, filepath.Clean(name)))
		}
		if name = filepath.Clean(name); !isLinked(homeLinks, filepath.Dir(name)) { // else the owner has let it write in theirs
			err = cmp.Or(err, putLink(home, name, filepath.Join(state.Name(), name)))
		}
	}
	for _, name := range a.Reads {
		if h.exists(h.inHome(name)) && !isLinked(homeLinks, name) {
			err = cmp.Or(err, putLink(home, name, h.inHome(name)))
		}
	}
	for _, pattern := range a.Settings {
		_, found := h.globHome(pattern)
		if len(found) == 0 && !slices.Contains(a.State, pattern) {
			_ = state.RemoveAll(pattern) // what an earlier agent has put there; mostly nothing
		}
		for name, path := range found {
			err = cmp.Or(err, bringSetting(state, name, path))
		}
	}
	for _, name := range a.Logins {
		err = cmp.Or(err, a.login(h, place, state, name).sync(true))
	}
	return err
}

// bringSetting copies a file, since agents write to their settings, and links a folder.
func bringSetting(state *os.Root, name, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // a link may lead nowhere
	}
	if !info.Mode().IsRegular() {
		return putLink(state, name, path)
	}
	text, err := os.ReadFile(path)
	return cmp.Or(err, putFile(state, name, text, info.Mode().Perm()|0o600))
}

func (a *Agent) login(h host, place Place, state *os.Root, name string) login {
	return login{state: state, name: name, owners: h.inHome(name), record: filepath.Join(place.Project, "logins", name)}
}

// syncLogins is called while the agent runs, since a token that is renewed in one place is void in the other.
func (a *Agent) syncLogins(h host, place Place) error {
	if len(a.Logins) == 0 {
		return nil
	}
	state, err := os.OpenRoot(a.folder(place))
	if err != nil {
		return err
	}
	defer state.Close()
	for _, name := range a.Logins {
		err = cmp.Or(err, a.login(h, place, state, name).sync(false))
	}
	return err
}
