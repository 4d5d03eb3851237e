package planning

import "slices"

// HasProof reports whether any work in the history was graded as it landed.
func (p *Plan) HasProof() bool {
	if p.receipts == nil {
		return false
	}
	for key := range p.receipts.entries {
		if key.kind == kindProof {
			return true
		}
	}
	return false
}

// LastLanded returns the verified tasks that landed last, the newest first.
func (p *Plan) LastLanded(most int) []*TaskStatus {
	tasks := slices.DeleteFunc(slices.Clone(p.Tasks), func(t *TaskStatus) bool { return t.State != Verified })
	slices.SortFunc(tasks, func(a, b *TaskStatus) int { return b.order - a.order })
	return tasks[:min(most, len(tasks))]
}
