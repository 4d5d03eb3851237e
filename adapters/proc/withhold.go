package proc

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// ForgeTokenVariable reaches no program but kelix itself.
const ForgeTokenVariable = "KELIX_FORGE_TOKEN"

var withheld atomic.Pointer[string]

// Withhold keeps every variable that holds a token from the jobs that start from now on.
// Tools still get them, since git may need one to fetch and to push.
func Withhold(token string) error {
	withheld.Store(&token)
	return Conceal()
}

// JobEnvironment returns the variables of this process that agents, checks, hooks and launchers may see.
func JobEnvironment() []string {
	const shortestTelling = 12 // a shorter one may be in another value by chance
	token := withheld.Load()
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name == ForgeTokenVariable || token != nil && (strings.TrimSpace(value) == *token || len(*token) >= shortestTelling && strings.Contains(value, *token))
	})
}

func toolEnvironment(program string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		if !strings.HasPrefix(entry, ForgeTokenVariable+"=") {
			return false
		}
		self, _ := os.Executable() // if it is not known, nothing is started by it
		return program != self
	})
}
