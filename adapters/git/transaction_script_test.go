package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestATransactionUnlocksIfKelixDiesAsItBegins(t *testing.T) {
	output, scriptOut, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer scriptOut.Close()
	output.Close()
	dir := t.TempDir()
	script := exec.Command("/bin/sh", "-c", transactionScript, "sh", "index", "draft", "")
	script.Dir, script.Stdout, script.Env = dir, scriptOut, []string{"HOME=" + dir}
	err = script.Run()
	if _, missing := os.Stat(filepath.Join(dir, "index.lock")); missing == nil {
		t.Errorf("the lock is left after %v", err)
	}
}
