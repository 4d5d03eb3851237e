package testrunner

import "github.com/charmbracelet/x/ansi"

// tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(data []byte) (int, error) {
	const size = 256 << 10
	if t.data = append(t.data, data...); len(t.data) > 2*size {
		t.data = append(t.data[:0], t.data[len(t.data)-size:]...)
	}
	return len(data), nil
}

// String leaves out colours.
func (t *tail) String() string { return ansi.Strip(string(t.data)) }
