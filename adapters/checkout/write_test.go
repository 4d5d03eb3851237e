package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"kelix/loop/branch"
)

func project(t *testing.T, backlog string) (Checkout, string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(root, ".kelix", "backlog.md")
	if err := errors.Join(err, os.Mkdir(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(backlog), 0o640)); err != nil {
		t.Fatal(err)
	}
	return Checkout{Root: root, Scratch: t.TempDir()}, path
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestReplace(t *testing.T) {
	c, path := project(t, "saved")
	if err := c.Replace("backlog.md", "stale", "new"); !errors.Is(err, branch.ErrMoved) || read(path) != "saved" {
		t.Errorf("replacing stale text gave %v and %q", err, read(path))
	}
	err := c.Replace("backlog.md", "saved", "new")
	if info, _ := os.Stat(path); err != nil || read(path) != "new" || info.Mode().Perm() != 0o640 {
		t.Errorf("got %v, %q and %v", err, read(path), info.Mode())
	}
}

func TestSaveAfterTheLastLook(t *testing.T) {
	c, path := project(t, "saved late")
	err := c.writeViaTemp(".kelix/backlog.md", "ticked", true, func(temp, target string) error { return swapIn(temp, target, "as read", "ticked") })
	if !errors.Is(err, branch.ErrMoved) || read(path) != "saved late" {
		t.Errorf("got %v and %q", err, read(path))
	}
}

func TestRacingAppends(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says whether a file is open for writing")
	}
	c, path := project(t, "")
	saves, stop := make(chan int), make(chan struct{})
	go func() {
		for n := 0; ; n++ {
			select {
			case <-stop:
				saves <- n
				return
			default:
			}
			file, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
			fmt.Fprintln(file, "owner")
			file.Close()
			time.Sleep(time.Duration(n%20) * 200 * time.Microsecond)
		}
	}()
	edits := 0
	for range 300 {
		files, err := c.Read()
		if err == nil {
			err = c.Replace("backlog.md", files.Backlog(), "runner\n"+files.Backlog())
		}
		if err == nil {
			edits++
		} else if !errors.Is(err, branch.ErrMoved) {
			t.Error(err)
		}
	}
	close(stop)
	want := <-saves
	if got := strings.Count(read(path), "owner"); got != want || strings.Count(read(path), "runner") != edits {
		t.Errorf("%d of %d saves are left, and %d of %d edits", got, want, strings.Count(read(path), "runner"), edits)
	}
}
