package notify

import (
	"cmp"
	"context"
	"os"

	"kelix/adapters/proc"
	"kelix/loop/site"
)

// run gives the owner's command the message on stdin, and nowhere else.
func (c Channel) run(ctx context.Context, dir string, body []byte) *failure {
	stdin, err := os.CreateTemp("", "kelix-notify-")
	if err != nil {
		return &failure{cause: "its input cannot be written", reply: err.Error()}
	}
	defer os.Remove(stdin.Name())
	_, err = stdin.Write(body)
	if err = cmp.Or(err, stdin.Close()); err != nil {
		return &failure{cause: "its input cannot be written", reply: err.Error()}
	}
	var output firstBytes
	exit, err := proc.NewSupervisor("").Run(ctx, site.Command{
		Args: []string{"sh", "-c", c.target}, Dir: dir, Env: c.env, Stdin: stdin.Name(), Output: &output, Timeout: sendTimeout,
	})
	switch {
	case ctx.Err() != nil || exit.Expired > 0:
		return &failure{cause: tooSlow}
	case err != nil:
		return &failure{cause: "it cannot be started", reply: err.Error()}
	case !exit.OK():
		return &failure{cause: "it " + exit.String(), reply: string(output), refused: true}
	}
	return nil
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), longestReply-len(*b))]...)
	return len(data), nil
}
