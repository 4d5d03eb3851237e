//go:build real

package testrunner

import (
	"os"
	"testing"
)

func isFullMatrix(t *testing.T) bool {
	t.Helper()
	matrix := os.Getenv("KELIX_MATRIX")
	if matrix != "" && matrix != "full" {
		t.Fatalf("the matrix is %q; set MATRIX (KELIX_MATRIX for go test) to full, or leave it out", matrix)
	}
	return matrix == "full"
}

func needFullMatrix(t *testing.T) {
	t.Helper()
	if !isFullMatrix(t) {
		t.Skip(onlyInFullMatrix)
	}
}

// testRealRunner is testRunner, which outside the full matrix takes one step of each kind. The trial is behind a script.
func testRealRunner(t *testing.T, s sample) {
	if !isFullMatrix(t) {
		s.steps = []string{"directly", "behind make", "selecting skips", "only one test", "wrong code"}
	}
	testRunner(t, s)
}
