package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// soakOwner works in the checkout, with hardly a pause, while runs come and go. Their
// editor runs git status all the while.
type soakOwner struct {
	scratch
	random       *rand.Rand
	hasColleague bool
	isAway       bool
	saved        map[string][]string // by file
	staged       []string
	added        int
	editor       sync.Mutex // its lock on the index would break off a rebase, with or without kelix
}

// start counts what the owner does, and what of it fails.
func (o *soakOwner) start(counts map[string]int) (stop func()) {
	o.saved = map[string][]string{}
	var working sync.WaitGroup
	stopping := make(chan struct{})
	repeat := func(pause func() int, do func(step int)) {
		for step := 0; ; step++ {
			select {
			case <-stopping:
				return
			case <-time.After(time.Duration(pause()) * time.Millisecond):
				do(step)
			}
		}
	}
	working.Go(func() {
		repeat(func() int { return 100 }, func(int) {
			o.editor.Lock()
			defer o.editor.Unlock()
			o.try("git status --porcelain")
		})
	})
	working.Go(func() {
		repeat(func() int { return o.random.IntN(40) }, func(step int) {
			if o.random.IntN(3) == 0 {
				o.awaitLanding()
			}
			if what, worked := o.act(step); worked {
				counts[what]++
			} else {
				counts[what+" refused"]++
			}
		})
	})
	return func() {
		close(stopping)
		working.Wait()
		if !eventually(o.returnToBranch) {
			o.tb.Error("the owner cannot get back to main")
		}
	}
}

// awaitLanding lets the checks finish on a tip that stands still, and then aims the
// owner's next command at the landing.
func (o *soakOwner) awaitLanding() {
	landings := func() int {
		data, _ := os.ReadFile(o.livePath()) // there is none between runs
		return bytes.Count(data, []byte(`"step":"land"`))
	}
	for before, began := landings(), time.Now(); landings() <= before && time.Since(began) < 400*time.Millisecond; {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(time.Duration(o.random.IntN(20_000)) * time.Microsecond)
}

// try may well fail, as when the runner's git holds a lock.
func (o *soakOwner) try(script string, args ...string) bool {
	return o.command(append([]string{"sh", "-ec", script, "sh"}, args...)...).Run() == nil
}

func (o *soakOwner) save(file, prefix, text string) bool {
	o.saved[file] = append(o.saved[file], text)
	return o.try(`printf '%s\n' "$2" >> "$1"`, file, prefix+text)
}

// returnToBranch discards nothing of the owner's, who has made no edit while away.
func (o *soakOwner) returnToBranch() bool {
	o.isAway = o.isAway && !o.try("git switch -qf main")
	return !o.isAway
}

const (
	commitOwnWork = `git add owner.txt .kelix/backlog.md; git commit -q --allow-empty -m 'all mine'`
	// colleaguePushes puts a commit on the remote's main.
	colleaguePushes = `export GIT_DIR=../origin GIT_INDEX_FILE=../origin/index
		git read-tree main; git update-index --add --cacheinfo "100644,$(echo $1 | git hash-object -w --stdin),theirs$1"
		git update-ref refs/heads/main $(git -c user.name=Colleague -c user.email=colleague@example.com commit-tree -p main -m theirs $(git write-tree))`
	// takeBackStash is for a stash that did not apply. Beside owner.txt, it has only kelix's ticks.
	takeBackStash = `[ ! -d .git/rebase-merge ] || if [ -e .git/rebase-merge/head-name ]; then git rebase --abort; else git rebase --quit; fi
		if git rev-parse -q --verify refs/stash; then git checkout -q HEAD -- .kelix; git checkout -q stash -- owner.txt; git stash drop -q; fi`
)

func (o *soakOwner) act(step int) (what string, worked bool) {
	number := fmt.Sprint(step)
	switch choice := o.random.IntN(24); {
	case o.isAway && choice < 10:
		return "switch", o.returnToBranch()
	case o.isAway:
		return "commit", o.try("git commit -q --allow-empty --only -m aside")
	case choice < 2:
		return "edit", o.save(".kelix/backlog.md", "", "Thought "+number+".")
	case choice < 3 && o.added < 3:
		o.added++
		return "edit", o.save(".kelix/backlog.md", "- [ ] ", "a task of step "+number+".")
	case choice < 6:
		return "edit", o.save("owner.txt", "", "Line "+number+".")
	case choice < 11:
		if worked = o.try(`echo $1 > own$1; git add own$1`, number); worked {
			o.staged = append(o.staged, "own"+number)
		}
		return "add", worked
	case choice < 17:
		return "commit", o.try("git commit -q --allow-empty -m staged")
	case choice < 19:
		return "commit", o.try("git commit -q --allow-empty -am tracked")
	case choice < 20:
		return "commit", o.try("git commit -q --allow-empty -m one owner.txt")
	case choice < 21:
		return "stash", o.withStash(number, "git stash -q; git stash pop -q")
	case choice < 23:
		if o.hasColleague {
			o.try(colleaguePushes, number)
		}
		return "pull", o.withStash(number, "git pull -q --rebase --autostash origin main; git push -q origin main")
	}
	o.isAway = o.try(commitOwnWork+`; git switch -qc "aside$1"`, number)
	return "switch", o.isAway
}

// withStash runs commands that stash one edit and bring it back.
func (o *soakOwner) withStash(number, script string) bool {
	o.editor.Lock()
	defer o.editor.Unlock()
	worked := o.try(commitOwnWork) && o.save("owner.txt", "", "Stashed "+number+".") && o.try(script)
	if !eventually(func() bool { return o.try(takeBackStash) }) {
		o.tb.Error("the owner cannot get their stash back")
	}
	return worked
}

func (o *soakOwner) checkEditsKept() {
	for file, texts := range o.saved {
		now := o.read(file)
		for _, text := range texts {
			if count := strings.Count(now, text); count != 1 {
				o.tb.Errorf("%s has the owner's %q %d times", file, text, count)
			}
		}
	}
	index := strings.Fields(o.run(0, "git", "ls-files", "own*"))
	for _, file := range o.staged {
		if !slices.Contains(index, file) {
			o.tb.Errorf("%s has left the index", file)
		}
	}
	if changes := o.run(0, "git", "status", "--porcelain", "--", "[TK]*.txt", "shared.txt", "src", "tests"); changes != "" {
		o.tb.Errorf("the checkout is not as the tasks left it:\n%s", changes)
	}
}
