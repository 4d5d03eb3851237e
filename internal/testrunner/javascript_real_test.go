//go:build real

package testrunner

import (
	"os"
	"path/filepath"
	"testing"
)

// nodeSample is a project whose check is npm test. The flag asks its runner for tests by name.
func nodeSample(name, runner, flag string) sample {
	return sample{
		name: name, runner: runner, check: "npm test", programs: []string{"node", "npm", "npx"},
		selecting: func(word string) string { return flag + word },
		prepare: func(t *testing.T, dir string) {
			t.Setenv("npm_config_update_notifier", "false")
			t.Setenv("npm_config_offline", "true")
			t.Setenv("TMPDIR", t.TempDir())
			t.Setenv("CI", "") // which would keep snapshots from being written
			// A folder of the project's own takes the caches.
			for _, installed := range []string{".bin", "jest", "vitest"} {
				_ = os.Mkdir(filepath.Join(dir, "node_modules"), 0o777)
				if err := os.Symlink(filepath.Join(os.Getenv("KELIX_REAL"), "node_modules", installed), filepath.Join(dir, "node_modules", installed)); err != nil {
					t.Fatal(err)
				}
			}
		},
	}
}

var (
	nodeTestSample = nodeSample("nodetest", "node:test", "node --test --test-name-pattern ")
	vitestSample   = nodeSample("vitest", "Vitest", "npx vitest run -t ")
	jestSample     = nodeSample("jest", "Jest", "npm test -- -t ")
)

func TestRealNodeTest(t *testing.T) { testRunner(t, nodeTestSample) }
func TestRealVitest(t *testing.T)   { testRunner(t, vitestSample) }
func TestRealJest(t *testing.T)     { testRunner(t, jestSample) }
