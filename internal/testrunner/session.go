package testrunner

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

// These variables reach every process of a command. A runner takes them out of the
// environment of its tests, since a test may start a runner of its own.
const (
	resultsVariable = "KELIX_TEST_RESULTS" // the session's folder of results, which whoever writes there makes
	rootVariable    = "KELIX_TEST_ROOT"    // the command's folder
	// selectionOnlyVariable is "true" or "false".
	selectionOnlyVariable = "KELIX_TEST_SELECTION_ONLY"
	// requestFile is in the folder of results, for a trial alone. It holds the request as JSON.
	requestFile = "request.json"
	// unobservedFile is in the folder of results if a call with no selection ran its tests unwatched.
	unobservedFile = "unobserved"
)

// session is one run of a command, as the runners see it.
type session struct {
	Root    string // the command's folder
	Args    []string
	Results string
	Request testresult.Request
	Env     []string // what the command adds to kelix's own
	// Support is the folder with the wrappers and the files of all runners. It is known once the session is open.
	Support string
	// Exit is known once the command has ended. Printed keeps the end of its output, if a runner sets it.
	Exit    site.Exit
	Printed *tail
	// These are for runners that write results into the worktree without a word to kelix.
	earlierJUnit earlierFiles
	mvnw         *mavenRun

	behind    *commandSources
	files     map[string]string
	wrapped   []string
	variables []func() (name, value string)
}

func newSession(root string, request testresult.Request) *session {
	return &session{Root: root, Results: resultsFolder(root), Request: request, files: map[string]string{}}
}

// sources reads what is behind the command, once.
func (s *session) sources() *commandSources {
	if s.behind == nil {
		s.behind = sourcesOf(os.DirFS(s.Root), []string{quoteWords(s.Args)})
	}
	return s.behind
}

// addFile puts a file, such as a reporter, into the support folder.
func (s *session) addFile(name, text string) { s.files[name] = text }

// wrap has kelix stand before those of the programs that are on PATH. Each must be in wrappers.
func (s *session) wrap(programs ...string) {
	for _, program := range programs {
		if file, err := exec.LookPath(program); err == nil && !slices.Contains(s.wrapped, program) {
			s.addFile(filepath.Join(programFolder, program), file)
			s.wrapped = append(s.wrapped, program)
		}
	}
}

// extend puts a value, which may depend on the support folder, before what a variable holds.
func (s *session) extend(name, separator string, value func() string) {
	s.variables = append(s.variables, func() (string, string) {
		own := os.Getenv(name)
		for _, entry := range s.Env {
			if given, isGiven := strings.CutPrefix(entry, name+"="); isGiven {
				own = given
			}
		}
		return name, strings.TrimSuffix(value()+separator+own, separator)
	})
}

func (s *session) environment() []string {
	env := []string{
		resultsVariable + "=" + s.Results, rootVariable + "=" + s.Root, selectionOnlyVariable + "=" + strconv.FormatBool(s.Request.SelectionOnly),
		"PATH=" + filepath.Join(s.Support, wrapperFolder) + string(filepath.ListSeparator) + os.Getenv("PATH"),
	}
	for _, variable := range s.variables {
		name, value := variable()
		env = append(env, name+"="+value)
	}
	return env
}

// open makes what the command needs on the disk.
func (s *session) open(home string) error {
	self, err := os.Executable()
	if err = cmp.Or(err, os.RemoveAll(s.Results)); err != nil {
		return err
	}
	s.Support = filepath.Join(home, SupportFolder, fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", self, s.wrapped, s.files))))
	if _, err := os.Stat(s.Support); errors.Is(err, fs.ErrNotExist) {
		if err := s.writeSupport(self); err != nil {
			return fmt.Errorf("writing %s: %w", s.Support, err)
		}
	}
	if !s.Request.Trial {
		return nil
	}
	request, err := json.Marshal(s.Request)
	return cmp.Or(err, os.MkdirAll(s.Results, 0o700), os.WriteFile(filepath.Join(s.Results, requestFile), request, 0o600))
}

// writeSupport makes the folder in one step, so that a kill leaves no half of it.
func (s *session) writeSupport(self string) error {
	if err := os.MkdirAll(filepath.Dir(s.Support), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(s.Support), "new")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	err = os.Mkdir(filepath.Join(draft, wrapperFolder), 0o700)
	for _, program := range s.wrapped {
		err = cmp.Or(err, writeWrapper(self, filepath.Join(draft, wrapperFolder, program)))
	}
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		file := filepath.Join(draft, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(s.files[name]), 0o600))
	}
	if err != nil {
		return err
	}
	if err := os.Rename(draft, s.Support); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// resultFiles lists the files of the folder of results that fit a glob, by name.
func (s *session) resultFiles(glob string) (files []string) {
	names, _ := fs.Glob(os.DirFS(s.Results), glob) // the patterns are valid
	for _, name := range names {
		files = append(files, filepath.Join(s.Results, name))
	}
	return files
}

// fromRoot returns a file's path from the command's folder.
func (s *session) fromRoot(file string) string {
	root, _ := filepath.EvalSymlinks(s.Root) // runners give either form
	for _, dir := range []string{s.Root, root} {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	if relative, err := filepath.Rel(s.Root, file); err == nil {
		return relative
	}
	return file
}
