package git

import (
	"cmp"
	"os"
	"testing"
)

// Wherever a kill ends kelix's part in unlocking, the script removes its own lock and no other.
func TestATransactionRemovesOnlyItsOwnLock(t *testing.T) {
	const marked = "echo mark > .git/index.lock"
	for _, c := range []struct{ name, done, said, left string }{
		{"before the mark", "true", "", ""},
		{"with the mark written", marked, "", ""},
		{"with the mark named", marked, "mark\n", ""},
		{"with the lock removed", "rm .git/index.lock", "mark\n", ""},
		{"with a new lock of the owner's", "rm .git/index.lock; touch .git/index.lock", "mark\n", ".git/index.lock"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := scratch(t)
			tip := sh(t, r, `touch a; git add a; git commit -qm a; git rev-parse HEAD`)
			move := branchMove{"main", tip, tip}
			tx, err := r.begin(move, nil)
			if err != nil {
				t.Fatal(err)
			}
			if err := tx.open(); err != nil || !tx.commit() {
				t.Errorf("the transaction gave %v", cmp.Or(err, tx.failure("update-ref")))
			}
			sh(t, r, c.done)
			if _, err := tx.input.WriteString(c.said); err != nil {
				t.Error(err)
			}
			tx.committed = false // a killed kelix only closes the script's input
			tx.unlock()
			if left := sh(t, r, `find .git -name '*.lock' -o -name index.kelix`); left != c.left {
				t.Errorf("left behind: %q", left)
			}
			if _, err := os.Stat(r.indexFile()); err != nil {
				t.Error(err)
			}
		})
	}
}
