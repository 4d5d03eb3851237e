package overview

import (
	"slices"

	"kelix/loop/project"
)

// Proposals are the tasks that wait for approval. Fields may be added to its
// JSON, never removed.
type Proposals struct {
	Tasks []Proposal `json:"tasks"`
}

// Proposal is a task with all that approving it allows.
type Proposal struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Phase    string   `json:"phase"`
	Revision string   `json:"revision"`
	ByKelix  bool     `json:"by_kelix"`
	Terms    []string `json:"terms"`
	Verify   []string `json:"verify"` // its own commands, then its requirements'
}

// ProposalsOf reads them. It runs and changes nothing.
func ProposalsOf(p *project.Project) (Proposals, error) {
	plan, err := p.Plan()
	if err != nil {
		return Proposals{}, err
	}
	tasks := []Proposal{}
	for _, task := range plan.Unapproved() {
		verify := slices.Clone(task.Verify)
		for _, id := range task.Reqs {
			if requirement := plan.Requirement(id); requirement != nil {
				verify = append(verify, requirement.Verify...)
			}
		}
		tasks = append(tasks, Proposal{
			ID: task.ID, Title: task.Title, Phase: task.Phase, Revision: task.Revision(), ByKelix: task.ByRunner,
			Terms: orEmpty(task.Terms()), Verify: orEmpty(verify),
		})
	}
	return scrubbed(p, Proposals{tasks}), nil
}
