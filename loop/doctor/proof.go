package doctor

import (
	"fmt"
	"strings"

	"kelix/loop"
	"kelix/loop/config"
	"kelix/planning"
)

// proofFinding says how much proof can learn of the project's tests. It is advice, and never a fault.
func (d doctor) proofFinding(c config.Config, tried *loop.TriedChecks) Finding {
	tests, isKnown := d.describeTests(c, tried)
	if c.Proof.IsOn() {
		return Finding{Subject: "proof", Detail: fmt.Sprintf("%s; %s", c.Proof.Level, tests), Warning: !isKnown}
	}
	if c.IsSet("proof", "level") {
		return Finding{Subject: "proof", Detail: "off, as the config says; " + tests}
	}
	level := config.ProofReport
	if isKnown {
		level = config.ProofRequire
	}
	turnOn := planning.Command("config set", "proof.level", string(level))
	return Finding{Subject: "proof", Detail: fmt.Sprintf("off, so kelix knows only that the checks pass; turn it on with %s; %s", turnOn, tests), Warning: true}
}

// describeTests believes a run that asked for each test over a reading of the checks.
func (d doctor) describeTests(c config.Config, tried *loop.TriedChecks) (text string, isKnown bool) {
	var runners []string
	hasRun, counted := c.Proof.IsOn() && tried != nil, ""
	if hasRun {
		runners, counted = tried.Runners, fmt.Sprintf(" (tests on the tip: %d)", tried.Tests)
	} else if d.Recognise != nil {
		runners = d.Recognise(c.Verify.Commands)
	}
	const wholeCommand = "so a whole command stands for one test"
	switch {
	case len(runners) > 0:
		return "recognised " + strings.Join(runners, " and ") + counted, true
	case len(c.Proof.Results) == 0:
		return "no test runner was recognised, " + wholeCommand + "; if the checks write JUnit XML, name those files in [proof] results", false
	case hasRun && tried.Tests == 0:
		return "the checks wrote no test to the files of [proof] results, " + wholeCommand, false
	}
	return "the tests are read from the files of [proof] results" + counted, true
}
