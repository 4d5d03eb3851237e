package requests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/internal/forge"
	"kelix/markdown"
	"kelix/planning"
)

// answerMark starts each of kelix's comments. Its login will not tell them, since that may be the owner's.
const answerMark = "<!-- kelix:answer "

// answer is a comment that a request is owed.
type answer struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// SendingSince is when a clone last set about writing it.
	SendingSince time.Time `json:"sending_since,omitzero"`
	Sender       string    `json:"sender,omitempty"`
}

func reworkAnswer(heeded *rework, summary, before, after string) *answer {
	lead := fmt.Sprintf("Reworked in %.10s, which has passed the checks.", after)
	if before == after {
		lead = "An agent has looked into it, and changed nothing."
	}
	return &answer{ID: heeded.ID, Text: strings.Join(slices.Concat([]string{lead, ""}, quoted(summary)), "\n")}
}

func lateAnswer(heeded *rework, branch string) *answer {
	return &answer{ID: heeded.ID + "-late", Text: "This was merged before the rework was done, so the merge does not have it. The task's whole change, reworked, is on the branch " + markdown.InlineCode(branch) + "."}
}

func blockedAnswer(due *rework, task *planning.TaskStatus) *answer {
	lead, why := "kelix could not do the rework", cmp.Or(task.Diagnosis, "the plan has the task as blocked")
	if question := task.OpenQuestion(); question != "" {
		lead, why = "The agent has a question", question
	}
	lead += ", so " + markdown.Escape(task.ID) + " waits. A comment that starts with " + markdown.InlineCode(command) + " has it go on."
	return &answer{ID: due.ID + "-blocked", Text: strings.Join(slices.Concat([]string{lead, ""}, quoted(why)), "\n")}
}

// sendAnswer writes the comment unless the request has it. A forge cannot be told to take a comment only
// once, so a clone first enters its turn in the record, and any other gives that turn time to show.
func (q *Requests) sendAnswer(ctx context.Context, r *record) error {
	const turn = 10 * time.Second
	owed, me := r.Answer, q.Git.Remote.Clone.ID
	if owed == nil || r.Number == 0 {
		return nil
	}
	if owed.Sender != me {
		if err := sleep(ctx, min(turn, time.Until(owed.SendingSince.Add(turn)))); err != nil {
			return err
		}
	}
	comments, err := q.Forge.Comments(ctx, r.Number)
	if err != nil {
		return err
	}
	mark := answerMark + owed.ID + " -->"
	if !slices.ContainsFunc(comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Text, mark) }) {
		owed.SendingSince, owed.Sender = time.Now(), me
		if err := q.save(r); err != nil {
			return err
		}
		if err := q.Forge.AddComment(ctx, r.Number, mark+"\n\n"+strings.TrimSpace(q.Scrub(owed.Text))); err != nil {
			return err
		}
	}
	r.Answer = nil
	return q.save(r)
}
