package main

import (
	"fmt"
	"strings"

	"kelix/planning"
)

const (
	// soakCoder adds a function and its test to what soakAgent does. Work that nothing can
	// make fail has the number of its call in its test. A phase's last task gives no excuse,
	// since one of them must prove the requirement.
	soakCoder = `
name=f$KELIX_TASK
[ "$fate" != excuse ] || ! grep -qx "$KELIX_TASK" "$OUT"/last.* || fate=work
case $fate in
boast) ;;
untested) define $name 'n * 2'; rm -f tests/$name.sh ;;
excuse) define $name 'n * 2'; rm -f tests/$name.sh; report '{"no_test": "it is plain to see"}' ;;
stub) echo "$name() { :; }" > src/$name.sh; echo $name > tests/$name.sh ;;
*) define $name 'n * 2'; expect $name 4 8 ;;
esac
case $fate in '' | work | forge | linger)
	! git diff --quiet HEAD -- shared.txt || echo "# call $KELIX_TASK" $(wc -l < "$OUT/called.$KELIX_TASK") >> tests/$name.sh
esac`

	// soakTester writes a test of the phase's last task.
	soakTester = `echo >> "$OUT/called.$KELIX_PHASE"
expect "f$(cat "$OUT/last.$KELIX_PHASE")" 5 10 "$KELIX_PHASE"
echo "# call $KELIX_PHASE" $(wc -l < "$OUT/called.$KELIX_PHASE") >> "tests/$KELIX_PHASE.sh"
report "{\"tests\": [{\"req\": \"REQ-${KELIX_PHASE#P}\", \"files\": [\"tests/$KELIX_PHASE.sh\"]}]}"`

	// soakProofCheck notes the calls whose work has come as far as a check.
	soakProofCheck = `grep -h '^# call' tests/*.sh >> "$OUT/checked-calls"
sh run-tests.sh || exit 1
` + soakCheck
)

// startWithProof makes the round's project one with source and tests, in which proof is required.
func (r *soakRound) startWithProof() {
	installShellEditors(r.tb, r.out)
	r.write(".kelix/kelix.toml", r.read(".kelix/kelix.toml")+fmt.Sprintf("[proof]\nlevel = 'require'\nacceptance = %t\n", r.random.IntN(2) == 0))
	r.write("check.sh", soakProofCheck)
	r.write("run-tests.sh", shellCheck)
	r.write("../tester", soakTester)
	r.run(0, "sh", "-ec", startShellProject)
	r.start(soakAgent + soakCoder)
}

// checkProof checks what must hold after such a round, and counts what it saw.
func (r *soakRound) checkProof(counts map[string]int) {
	status := r.status(r.target...)
	for _, task := range status.Tasks {
		proof := task.Proof
		counts[string(proof.Grade)]++
		isExcused := proof.Grade == planning.Checked && strings.Contains(proof.Reason, "it is plain to see")
		if r.run(0, "git", "ls-tree", r.branch, "src/f"+task.ID+".sh") == "" { // one agent hung before it wrote any code, and the next only boasted
			isExcused = proof.Reason == planning.NoCodeChanged
		}
		hasTest := r.run(0, "git", "ls-tree", r.branch, "tests/f"+task.ID+".sh") != ""
		if isProved := proof.Grade == planning.Proved && len(proof.Tests) > 0 && proof.Mutants.Caught > 0; !isProved && (hasTest || !isExcused) {
			r.tb.Errorf("%s has the evidence %+v", task.ID, *proof)
		}
	}
	for _, phase := range status.Phases {
		if proof := phase.Reqs[0].Proof; proof.Grade != planning.Proved {
			r.tb.Errorf("phase %s has closed with the evidence %+v", phase.ID, proof)
		}
		if strings.Contains(r.read(".kelix/kelix.toml"), "acceptance = true") {
			counts["phases with a tester"]++
			r.run(0, "git", "cat-file", "-e", r.branch+":tests/"+phase.ID+".sh")
		}
	}

	// The reflog has the trees that the owner's rebases have replaced.
	const otherSource = `git grep -hv -e '^[a-zA-Z0-9]*() {$' -e '^	n=$1$' -e '^	echo $((n\( \* 2\)\{0,1\}))$' -e '^}$' $(git rev-list $(git rev-list -g "$1")) -- 'src/*.sh' || test $? = 1`
	if found := r.run(0, "sh", "-c", otherSource, "sh", r.branch); found != "" {
		r.tb.Errorf("a mutant or a stub has landed:\n%s", found)
	}

	for line := range strings.Lines(r.run(0, "sort", "-u", "../checked-calls")) {
		var id string
		var call int
		_, err := fmt.Sscanf(line, "# call %s %d", &id, &call)
		must(r.tb, err)
		counts["calls that had to be the last"]++
		if calls := strings.Count(r.read("../called."+id), "\n"); calls != call {
			r.tb.Errorf("call %d for %s gave good work, which a check has seen, yet there were %d calls", call, id, calls)
		}
	}
}
