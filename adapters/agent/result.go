package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"

	"kelix/internal/shortage"
	"kelix/loop/site"
)

// readResult takes what it can, since a result is optional. It fails only if
// the machine keeps it from looking: the result may hold the work back.
func readResult(path string) (site.Result, error) {
	const largest = 1 << 20
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if shortage.Of(err) != nil {
		return site.Result{}, err
	} else if err != nil {
		return site.Result{}, nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, largest)) // what was read may still say something
	return site.Result{Written: parseResult(data)}, nil
}

func parseResult(data []byte) (written site.Written) {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(&written)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped { // a field of the wrong type leaves the others
		written = salvageDoubts(string(data))
	}
	return written
}

// salvageDoubts finds in a result that is not JSON what would hold the work back, and
// nothing that would let it through.
func salvageDoubts(text string) (written site.Written) {
	field := func(name, value string) string {
		if m := regexp.MustCompile(`(?is)\b` + name + `["']?\s*:\s*["']?(` + value + `)`).FindStringSubmatch(text); m != nil {
			return m[1]
		}
		return ""
	}
	written.Status, written.Confidence, written.ContractChanged = field("status", "blocked"), field("confidence", "low"), field("contract_changed", "true") != ""
	written.Question = strings.TrimRight(field("question", ".*"), "\"'`,} \t\r\n")
	return written
}
