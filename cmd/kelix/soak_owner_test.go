package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// soakOwner edits, stages, commits and switches branch while runs come and go.
type soakOwner struct {
	scratch
	random *rand.Rand
	isAway bool
	saved  map[string][]string // by file
	added  int
}

func (o *soakOwner) start() (stop func()) {
	o.saved = map[string][]string{}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for step := 0; ; step++ {
			select {
			case <-stopping:
				return
			case <-time.After(time.Duration(o.random.IntN(250)) * time.Millisecond):
				o.act(step)
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
		if !eventually(o.comeBack) {
			o.tb.Error("the owner cannot get back to main")
		}
	}
}

// try may well fail, as when the runner's git holds a lock.
func (o *soakOwner) try(script string, args ...string) bool {
	return o.command(append([]string{"sh", "-ec", script, "sh"}, args...)...).Run() == nil
}

func (o *soakOwner) save(file, prefix, text string) {
	if o.try(`printf '%s\n' "$2" >> "$1"`, file, prefix+text) {
		o.saved[file] = append(o.saved[file], text)
	}
}

// comeBack discards nothing of the owner's, who has made no edit while away.
func (o *soakOwner) comeBack() bool {
	o.isAway = o.isAway && !o.try("git switch -qf main")
	return !o.isAway
}

func (o *soakOwner) act(step int) {
	switch choice := o.random.IntN(12); {
	case o.isAway && choice < 5:
		o.comeBack()
	case o.isAway:
		o.try("git commit -q --allow-empty --only -m aside")
	case choice < 3:
		o.save(".kelix/backlog.md", "", fmt.Sprintf("Thought %d.", step))
	case choice < 4 && o.added < 3:
		o.added++
		o.save(".kelix/backlog.md", "- [ ] ", fmt.Sprintf("a task of step %d.", step))
	case choice < 7:
		o.save("owner.txt", "", fmt.Sprintf("Line %d.", step))
	case choice < 8:
		o.try("git add owner.txt")
	case choice < 10:
		o.try("git commit -qm edit owner.txt")
	default:
		o.isAway = o.try(`git commit -q --allow-empty -m 'before leaving' owner.txt .kelix/backlog.md; git switch -qc "aside$1"`, fmt.Sprint(step))
	}
}

func (o *soakOwner) audit() {
	for file, texts := range o.saved {
		now := o.read(file)
		for _, text := range texts {
			if count := strings.Count(now, text); count != 1 {
				o.tb.Errorf("%s has the owner's %q %d times", file, text, count)
			}
		}
	}
}
