package terminal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"kelix/loop"
	"kelix/planning"
)

// Dialogue asks a person questions.
type Dialogue struct {
	screen *Screen
	in     *bufio.Reader
}

// Dialogue returns nil unless a person is at both ends.
func (s *Screen) Dialogue(in *os.File) *Dialogue {
	out, isFile := s.out.(*os.File)
	if !isFile || !term.IsTerminal(int(out.Fd())) || !term.IsTerminal(int(in.Fd())) {
		return nil
	}
	return &Dialogue{s, bufio.NewReader(in)}
}

// Ask returns one line, or io.EOF if the person has closed the input.
func (d *Dialogue) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(d.screen.out, d.screen.bold.Render(question)+" ")
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = d.in.ReadString('\n')
		done <- err
	}()
	select {
	case <-ctx.Done():
		d.screen.Say("")
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			d.screen.Say("")
			return "", io.EOF
		}
		return strings.TrimSpace(line), nil
	}
}

// Choose asks until the answer is one of the words or its start, and returns the word.
func (d *Dialogue) Choose(ctx context.Context, question string, words ...string) (string, error) {
	for {
		answer, err := d.Ask(ctx, question+" ["+strings.Join(words, "/")+"]")
		if err != nil {
			return "", err
		}
		for _, word := range words {
			if answer != "" && strings.HasPrefix(word, strings.ToLower(answer)) {
				return word, nil
			}
		}
	}
}

// Decide fills in the answers, up to where the person stops.
func (d *Dialogue) Decide(ctx context.Context, decisions []planning.Decision) error {
	for i := range decisions {
		decision := &decisions[i]
		d.screen.Say("\n%s", d.screen.bold.Render(fmt.Sprintf("%d of %d: %s", i+1, len(decisions), wholeText(decision.Question))))
		for n, option := range decision.Options {
			remark := ""
			if option == decision.Recommendation {
				remark = " (recommended" + titleSuffix(safeText(decision.Why)) + ")"
			}
			d.screen.Say("  %d. %s%s", n+1, safeText(option), d.screen.dim.Render(remark))
		}
		answer, err := d.Ask(ctx, "A number, your own words, or Enter for the recommendation:")
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(decision.Options) {
			answer = decision.Options[n-1]
		}
		decision.Answer = cmp.Or(answer, decision.Recommendation)
	}
	return nil
}

// Assumptions prints what would hold if the owner answered nothing.
func (s *Screen) Assumptions(discussion loop.Discussion) {
	for _, decision := range discussion.Decisions {
		s.Say("%s\n  %s%s", s.bold.Render(wholeText(decision.Question)), safeText(decision.Recommendation), s.dim.Render(inParentheses(safeText(decision.Why))))
	}
	s.quote("", discussion.Prose)
}
