package planning

import "testing"

func TestPhasesInsideDetails(t *testing.T) {
	const first = "<details>\r\n<summary>Milestone v1.0 — Old</summary>\r\n\r\n#### Phase 08: Beds\r\n- REQ-1: dug\r\n"
	const rest = "\r\n</details>\r\n\r\n## Notes\r\n"
	plan := assess(t, "", first+rest, nil)
	roadmap, _ := plan.WithPhase("Sow", nil, func(string) bool { return false })
	equal(t, "a phase", first+"\r\n#### Phase 09 — Sow\r\n"+rest, roadmap)
	roadmap, _, _ = plan.WithMilestone("New")
	equal(t, "a milestone", first+"\r\n</details>\r\n\r\n## Milestone v1.1 — New\r\n\r\n## Notes\r\n", roadmap)
	equal(t, "what completing leaves", "## Notes\r\n", plan.Completing(plan.Milestones()[0]).Rest.Roadmap)
}

func TestALaterMilestoneKeepsItsEvidence(t *testing.T) {
	const roadmap = "## Milestone v1\n### Phase P1\n- REQ-1: dug\n## Milestone v2\n### Phase P2\n- REQ-2: sown\n"
	const backlog = "- [x] T1: dig | phase: P1 | req: REQ-1, REQ-2\n- [x] T2: rest\n- [x] T3: claimed\n"
	plan := assess(t, backlog, roadmap, nil)
	plan = assess(t, backlog, roadmap, history(commitMessage(plan, "T1"), commitMessage(plan, "T2")))
	move := plan.Completing(plan.Milestones()[0])
	equal(t, "the rest", Texts{"- [x] T1: dig | req: REQ-2\n- [x] T3: claimed\n", "## Milestone v2\n### Phase P2\n- REQ-2: sown\n"}, move.Rest)
	equal(t, "the archive", "- [x] T1: dig | phase: P1 | req: REQ-1, REQ-2\n- [x] T2: rest\n", move.Onto(move.Onto(Texts{})).Backlog)
}
