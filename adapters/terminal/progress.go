package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"kelix/loop/event"
)

// Progress shows a run's events. On a terminal, a line below them for each
// worker shows the task, the attempt, the step, the time that it has taken and a
// command's latest output. In a log, a command that takes long gets a line now and then.
type Progress struct {
	// Verbose also prints what an agent with no stream says.
	Verbose bool

	screen *Screen
	done   chan struct{}

	mutex       sync.Mutex
	workers     map[int]*workerLine // by worker
	drawn       int                 // how many live lines are on the screen
	now         time.Time           // when the event at hand happened
	*workerLine                     // and whose it is
}

// workerLine is what one worker is doing.
type workerLine struct {
	subject string // "" while nothing is going on
	title   string
	step    string
	began   time.Time
	cost    string      // of the latest agent
	outer   *workerLine // the attempt that a review is part of
	running longStep
	// mayHaveEnded is set where no event will say so. The line is then shown only during a step.
	mayHaveEnded bool
}

func (l *workerLine) isShown() bool { return l.subject != "" && (l.step != "" || !l.mayHaveEnded) }

// Progress starts showing a run. Close ends it.
func (s *Screen) Progress() *Progress {
	p := &Progress{screen: s, done: make(chan struct{}), workers: map[int]*workerLine{}}
	go p.tick()
	return p
}

func (p *Progress) tick() {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case now := <-ticker.C:
			p.redraw(func() { p.logLongSteps(now) })
		}
	}
}

// logLongSteps stands in for the live lines where there is no terminal.
func (p *Progress) logLongSteps(now time.Time) {
	for _, worker := range slices.Sorted(maps.Keys(p.workers)) {
		if l := p.workers[worker]; p.screen.file == nil && l.running.takeReport(now) {
			p.screen.Say("    %s%s (%s so far)%s", p.prefixOf(l), l.step, durationText(now.Sub(l.running.began)), titleSuffix(l.running.lastLine()))
		}
	}
}

// Between has something printed once the steps so far have ended.
func (p *Progress) Between(say func()) {
	p.redraw(func() {
		clear(p.workers)
		say()
	})
}

// Close clears the live line.
func (p *Progress) Close() {
	close(p.done)
	p.Between(func() {})
}

// Show shows an event that happened at a time.
func (p *Progress) Show(at time.Time, e event.Event) {
	p.redraw(func() {
		worker, e := event.Split(e)
		if p.workers[worker] == nil {
			p.workers[worker] = &workerLine{}
		}
		p.now, p.workerLine = at, p.workers[worker]
		p.apply(e)
	})
}

// redraw makes a change, which may print lines, above the live line.
func (p *Progress) redraw(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s := p.screen
	if p.drawn > 0 {
		fmt.Fprint(s.out, "\r"+strings.Repeat(ansi.CursorUp(1), p.drawn-1)+ansi.EraseScreenBelow)
	}
	change()
	if s.file == nil {
		return
	}
	var lines []string
	for _, worker := range slices.Sorted(maps.Keys(p.workers)) {
		if l := p.workers[worker]; l.isShown() {
			line := fmt.Sprintf("  %s  %s  %s  %s", s.bold.Render(l.subject), durationText(time.Since(l.began)), s.warn.Render(l.step), s.dim.Render(cmp.Or(l.running.lastLine(), l.title)))
			lines = append(lines, ansi.Truncate(s.scrub(line), max(s.width(), 40)-1, "…"))
		}
	}
	// Lines that scroll off the top could not be drawn over.
	if room := max(s.height(), 5) - 2; len(lines) > room {
		lines = append(lines[:room-1], fmt.Sprintf("  and %d more", len(lines)-room+1))
	}
	p.drawn = len(lines)
	fmt.Fprint(s.out, strings.Join(lines, "\n"))
}

func durationText(elapsed time.Duration) string {
	seconds := int(elapsed.Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
