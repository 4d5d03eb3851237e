package check

import (
	"testing"

	"kelix/internal/testresult"
	"kelix/loop/site"
)

func TestFailureNamesTestsBeforeTheirMessages(t *testing.T) {
	ran := Command{Exit: site.Exit{Tests: &testresult.Report{
		Unloaded: []testresult.Unloaded{{Name: "shop/tax", Output: "undefined: Rate"}},
		Tests:    []testresult.Test{{Name: "TestEmpty", Outcome: testresult.Passed}, {Name: "TestTotal", Outcome: testresult.Failed, Output: "got 4"}},
	}}}
	want := "FAILED to load shop/tax\nFAILED TestTotal\nshop/tax:\nundefined: Rate\nTestTotal:\ngot 4"
	if got := ran.Failure().Tests; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
