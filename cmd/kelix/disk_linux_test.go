package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// diskScript puts a small disk under $DISK, and has it fail when the second task
// reaches $POINT. A run and two ticks of cron meet that, and one more follows the repair.
const diskScript = `set -u
mkdir -p "$DISK" "$OUT/was" && cp -a "$DISK/." "$OUT/was" && mount -t tmpfs -o size=16m none "$DISK" || exit 77
cp -a "$OUT/was/." "$DISK"; cd "$OUT/repo"
if [ "$POINT" = start ]; then sh "$OUT/fail"; else touch "$OUT/armed.$POINT"; fi
for tick in 1 2 3; do kelix loop; echo "exit $?"; [ $tick != 1 ] || : > "$OUT/calls"; done
echo "calls: [$(cat "$OUT/calls")]"
mount -o remount,rw "$DISK"; rm -f "$DISK/filler"
kelix loop; echo "repaired $?"
echo "failures: $(grep -c attempt_failed .git/kelix/journal.jsonl)"
echo "changes: [$(git status --porcelain)]"
git fsck --no-dangling && kelix status --json | grep -o '"state": *"verified"' | wc -l`

const (
	fillDisk   = `cat /dev/zero > "$DISK/filler" 2> /dev/null`
	freezeDisk = `mount -o remount,ro "$DISK"`
	// failAt exits with the point's status if the disk has just been made to fail.
	failAt = `fail_at() { if [ -e T2.txt ] && rm "$OUT/armed.$1" 2> /dev/null; then sh "$OUT/fail"; exit $2; fi; }` + "\n"
)

func TestFailingDisk(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, dir, failure, says string }{
		{"full repository", "repo", fillDisk, "the disk of the repository"},
		{"full local folder", "repo/.git/kelix", fillDisk, "the disk of kelix's local folder"},
		{"full state folder", "home", fillDisk, "the disk of the state folder"},
		{"full temporary folder", "tmp", fillDisk, "the disk of the temporary folder"},
		{"read-only state folder", "home", freezeDisk, "read-only file system"},
	} {
		for _, point := range []string{"start", "agent-fails", "agent-passes", "check-fails", "check-passes"} {
			t.Run(c.name+"/"+point, func(t *testing.T) {
				t.Parallel()
				s := newScratch(t, "mount")
				s.write(".kelix/backlog.md", backlog(1, 3))
				s.write("check.sh", failAt+"fail_at check-fails 1; fail_at check-passes 0")
				s.write("../fail", c.failure)
				s.write(".git/info/exclude", "filler\n")
				s.start(failAt + "work; fail_at agent-fails 1; fail_at agent-passes 0")
				s.env = append(s.env, "DISK="+s.out+"/"+c.dir, "POINT="+point)
				out := s.withOwnMounts(diskScript)
				requireText(t, out, c.says, "calls: []\n", "repaired 0\nfailures: 0\nchanges: []\n3\n")
				if strings.Count(out, "exit 2\n") != 3 {
					t.Errorf("each run must exit 2 until the repair:\n%s", out)
				}
			})
		}
	}
}

// withOwnMounts runs a script in a mount namespace. It exits 77 if it cannot mount.
func (s scratch) withOwnMounts(script string) string {
	const cannotMount = 77
	cmd := s.command("sh", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == cannotMount {
		s.tb.Skipf("this machine allows no private tmpfs: %v\n%s", err, out)
	}
	return string(out)
}
