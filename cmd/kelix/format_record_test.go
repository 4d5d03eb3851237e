package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kelix/adapters/chat/account"
	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/say"
	"kelix/loop/config"
)

const (
	recordedRoadmap = `## Milestone v1 — Garden
### Phase P1 — Beds
- REQ-1: the soil is dug
### Phase P2 — Harvest
- REQ-2: the beans are picked
`
	recordedBacklog = `- [ ] T1: dig | phase: P1 | req: REQ-1
- [ ] T2: pick | phase: P2 | req: REQ-2 | review: L3
- [ ] T3: paint the fence
- [ ] T4: mend the gate
- [x] T5: buy seeds
`
)

// TestRecordFormat writes the project that later releases must open. A format
// is recorded once: it refuses to replace one.
func TestRecordFormat(t *testing.T) {
	if os.Getenv("RECORD_FORMAT") == "" {
		t.Skip("set RECORD_FORMAT=1 to record a new format")
	}
	dir, err := filepath.Abs(fmt.Sprint("testdata/format-", config.Format))
	must(t, err)
	must(t, os.Mkdir(dir, 0o777))
	s := newScratch(t)
	s.write(".kelix/roadmap.md", recordedRoadmap)
	s.write(".kelix/backlog.md", recordedBacklog)
	s.write("../reviewer", `report '{"verdict": "accept"}'`)
	s.start(`work; [ "$KELIX_TASK" != T4 ] || touch broken`)
	s.run(0, "kelix", "verify", "T5")
	s.run(3, "kelix", "loop")
	s.run(0, "kelix", "undo", "T3")
	s.requireClean()
	s.run(0, "git", "bundle", "create", "-q", dir+"/history.bundle", "--all")

	local := filepath.Join(s.dir, ".git", "kelix")
	must(t, filepath.WalkDir(local, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".lock" {
			return err
		}
		data, err := os.ReadFile(path)
		writeFile(t, dir+"/local"+strings.TrimPrefix(path, local), strings.ReplaceAll(string(data), s.out, recordedOut))
		return err
	}))

	user, err := account.Open(dir+"/chat/telegram-1001", func(text string) { t.Error(text) })
	must(t, err)
	must(t, user.Change(func(c *account.Context) {
		c.Use("garden")
		c.Preferences.Language = say.Chinese
	}))
	must(t, user.Receive(channel.Incoming{ID: "41", Text: "/status"}))
}
