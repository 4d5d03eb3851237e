package testrunner

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kelix/internal/testresult"
	"kelix/loop/shell"
)

// cargoTest is reached by a wrapper for cargo. Its messages in JSON say what each
// test program was built from, but the results are text: stable Rust has no other form.
type cargoTest struct{}

const (
	cargoLogs = "cargo-*.log"
	// Each line of a log starts with its stream.
	fromStdout, fromStderr = "1", "2"
)

func init() {
	register(cargoTest{})
	wrappers["cargo"] = wrapCargo
}

func (cargoTest) name() string { return "cargo test" }

func (cargoTest) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "cargo", "test") || anyCall(calls, "cargo", "t")
}

func (cargoTest) maySelect(behind *commandSources) bool {
	return slices.ContainsFunc(behind.calls, func(call shell.Call) bool {
		// The program may be in a variable.
		i := slices.IndexFunc(call.Words, func(word string) bool {
			return filepath.Base(word) == "cargo" || isUnknown(word) && strings.Contains(behind.text, "cargo")
		})
		args := parseCargoArgs(call.Words[i+1:])
		return i >= 0 && ((args.command == "test" || args.command == "t") && args.selects() || isUnknown(args.command) && !isUnknown(call.Words[i]))
	})
}

func (cargoTest) attach(s *session) {
	s.wrap("cargo")
	// The wrapper would do this too, but a script may look for what was built, or call cargo by its path.
	if dir := os.Getenv("CARGO_TARGET_DIR"); s.Request.Trial && dir != "" && isOutsideWorktree(s, s.Root, dir) {
		s.variables = append(s.variables, func() (string, string) { return "CARGO_TARGET_DIR", cargoTrialFolder(s) })
	}
}

func (cargoTest) read(s *session) testresult.Report {
	return readLogs(s, cargoLogs, func(header cargoCall) logReader { return newCargoResults(s, header) })
}

// cargoCall describes one call of cargo test.
type cargoCall struct {
	Selects    bool
	IsNarrowed bool // by a trial
	// IsMerged is set if both streams are one, so that the order of all lines is known.
	IsMerged bool
}

func wrapCargo(c call) int {
	args := parseCargoArgs(c.args)
	var workspace cargoWorkspace
	if c.Request.Trial {
		output, _ := c.query(args.forMetadata()...) // the call itself will say what is wrong
		_ = json.Unmarshal(output, &workspace)
		args = keepBuildsApart(c.session, args, workspace)
		c.args = args.all()
	}
	switch {
	case !slices.Contains([]string{"test", "t", "nextest"}, args.command):
		return c.passOn()
	case !args.runsPlainTests(), c.Request.SelectionOnly && !args.selects():
		return c.runUnobserved(!args.selects() && !args.has("--no-run", "--list", "-h", "--help", "--unit-graph") || args.command == "nextest")
	}
	header := cargoCall{Selects: args.selects(), IsNarrowed: len(c.Request.Only)+len(c.Request.OnlyFiles) > 0, IsMerged: isSameFile(os.Stdout, os.Stderr)}
	printer := &cargoPrinter{}
	if !c.Request.SelectionOnly && !args.has("--message-format") {
		args, printer = args.withNames()
	}
	if c.Request.Trial {
		args = args.forTrial()
	}
	if header.IsNarrowed && len(workspace.Packages) > 0 {
		needs := workspace.needs(c.session)
		if len(needs.filters) == 0 {
			return 0
		}
		args = args.narrowedTo(needs)
	}
	return runCargoTest(c, header, args, printer)
}

func runCargoTest(c call, header cargoCall, args cargoArgs, printer *cargoPrinter) int {
	log, err := createLog(c, cargoLogs, header)
	if err != nil {
		return c.stepAside()
	}
	defer log.Close()
	var lock sync.Mutex
	linesOf := func(stream string, to *os.File) *lineWriter {
		return &lineWriter{take: func(line string) {
			lock.Lock()
			defer lock.Unlock()
			// Neither a full disk nor a closed stream is a reason to stop reading.
			_, _ = log.WriteString(stream + strings.TrimSuffix(line, "\n") + "\n")
			_, _ = to.WriteString(printer.textOf(line))
		}}
	}
	stdout, stderr := linesOf(fromStdout, os.Stdout), linesOf(fromStderr, os.Stderr)
	cmd := c.command(args.all()...)
	if cmd.Stdout, cmd.Stderr = stdout, stderr; header.IsMerged {
		cmd.Stderr = stdout
	}
	if c.Request.Trial {
		cmd.Env = append(cmd.Env, "RUST_TEST_NOCAPTURE=0", "RUST_BACKTRACE=0")
	}
	if len(c.Request.Only) == 1 && len(c.Request.OnlyFiles) == 0 {
		cmd.Env = append(cmd.Env, "RUST_TEST_THREADS=1") // only then is a test named before it aborts or hangs
	}
	defer stderr.flush()
	defer stdout.flush()
	return c.runChild(cmd)
}

func isSameFile(a, b *os.File) bool {
	first, err := a.Stat()
	second, otherErr := b.Stat()
	return cmp.Or(err, otherErr) == nil && os.SameFile(first, second)
}

// keepBuildsApart has a trial build in its own worktree. Cargo goes by the times of files,
// so in a folder that worktrees share a later check would take a mutant's program for its own.
func keepBuildsApart(s *session, args cargoArgs, workspace cargoWorkspace) cargoArgs {
	here, _ := os.Getwd() // without it a relative folder counts as outside
	for variable, dir := range map[string]string{"CARGO_TARGET_DIR": workspace.TargetDirectory, "CARGO_BUILD_BUILD_DIR": workspace.BuildDirectory} {
		if dir != "" && isOutsideWorktree(s, here, dir) {
			_ = os.Setenv(variable, cargoTrialFolder(s)) // it fails only for an invalid name
		}
	}
	args.words = slices.Clone(args.words)
	for i, word := range args.words {
		if word.flag == "--target-dir" && isOutsideWorktree(s, here, word.value) {
			args.words[i].text = []string{word.flag, cargoTrialFolder(s)}
		}
	}
	return args
}

func cargoTrialFolder(s *session) string {
	return filepath.Join(filepath.Dir(s.Results), "kelix-cargo")
}

func isOutsideWorktree(s *session, from, dir string) bool {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(from, dir)
	}
	resolved, _ := filepath.EvalSymlinks(dir) // it may not exist yet
	worktree := session{Root: filepath.Dir(filepath.Dir(s.Results))}
	return !filepath.IsLocal(worktree.fromRoot(cmp.Or(resolved, dir)))
}
