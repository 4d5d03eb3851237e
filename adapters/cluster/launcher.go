package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"kelix/adapters/internal/awake"
	"kelix/adapters/proc"
	"kelix/loop/fault"
	"kelix/loop/site"
	"kelix/markdown/lazy"
)

// endsInWorkerCommand matches a line that ends in kelix worker, by any path to kelix
// and before any closing quotes or redirections.
var endsInWorkerCommand = lazy.Regexp(`(?i)kelix[^\s/]*\s+worker(['");\s]|\d?>+\s*\S+)*$`)

func commandLine(launcher string) string {
	if launcher = strings.TrimSpace(launcher); endsInWorkerCommand().MatchString(launcher) {
		return launcher
	}
	return launcher + " kelix worker"
}

// launcher is a running process that leads to a worker.
type launcher struct {
	text       string
	stdin      *os.File
	stdout     *io.PipeReader
	stderrTail tail // on stderr, and on stdout before the greeting
	kill       context.CancelFunc
	ended      chan struct{}
	exit       site.Exit // once it has ended
}

func launch(supervisor *proc.Supervisor, text, dir string) (*launcher, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	// It outlives an interrupt, so that the worker can say what its agent had used.
	ctx, kill := context.WithCancel(context.Background())
	l := &launcher{text: text, stdin: ours, stdout: reader, kill: kill, ended: make(chan struct{})}
	command := site.Command{Args: []string{"/bin/sh", "-c", commandLine(text)}, Dir: dir, Output: writer, Errors: &l.stderrTail, Timeout: math.MaxInt64}
	go func() {
		defer close(l.ended)
		defer theirs.Close()
		exit, err := supervisor.RunFed(ctx, command, theirs)
		if l.exit = exit; err != nil && ctx.Err() == nil {
			fmt.Fprintln(&l.stderrTail, err)
		}
		_ = writer.Close() // it never fails
	}()
	return l, nil
}

// handshake waits for the worker for as long as a scheduler's queue takes. The
// coordinator speaks first, since a launcher that attaches to a running
// container misses what was printed before.
func (l *launcher) handshake(ctx context.Context) (*bufio.Reader, error) {
	defer context.AfterFunc(ctx, func() { _ = l.stdout.Close() })()
	_, _ = fmt.Fprintf(l.stdin, "%s %d\n", coordinatorGreeting, protocol) // a launcher that has ended shows below
	const longestBanner = 1 << 20
	reader := bufio.NewReaderSize(l.stdout, longestLine)
	for read := 0; read < longestBanner; {
		line, err := reader.ReadSlice('\n')
		var theirs int
		if _, scanErr := fmt.Sscanf(string(line), workerGreeting+" %d", &theirs); scanErr == nil {
			return reader, l.requireProtocol(theirs)
		}
		_, _ = l.stderrTail.Write(line) // it never fails
		if read += len(line); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, errClosed
		}
	}
	return nil, errors.New("printed much, but no greeting")
}

func (l *launcher) requireProtocol(theirs int) error {
	if theirs == protocol {
		return nil
	}
	return fault.New(fault.Setup, fmt.Sprintf("the worker behind `%s` speaks protocol version %d, and this kelix version %d", l.text, theirs, protocol),
		"install the same kelix on both machines")
}

// end gives the worker some time to leave by itself, and then ends the launcher.
func (l *launcher) end(grace time.Duration) {
	l.stdin.Close()
	_ = l.stdout.Close() // it never fails
	awake.Wait(l.ended, grace)
	l.kill()
	<-l.ended
}

// lostError explains the end of a launcher that has ended.
func (l *launcher) lostError(cause error) *site.LostError {
	what := cause.Error()
	if errors.Is(cause, errClosed) {
		what = l.exit.String()
	}
	return &site.LostError{Cause: fmt.Sprintf("the launcher `%s` %s", l.text, what), Output: l.stderrTail.String()}
}

// tail keeps the last lines of what is written to it.
type tail struct {
	mutex sync.Mutex
	text  string
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.text += string(p); len(t.text) > kept {
		// Half a line may hold half a secret, which could not be scrubbed.
		_, t.text, _ = strings.Cut(t.text[len(t.text)-kept:], "\n")
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.TrimSpace(t.text)
}
