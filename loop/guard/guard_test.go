package guard

import (
	"testing"

	"kelix/loop/config"
)

func TestViolations(t *testing.T) {
	c := config.Parse("kelix.toml", "[verify]\ncommands = ['sh ci/check.sh']\nprotect = ['*.lock', 'docs/']\n[git]\ncopy = ['.env']")
	for _, each := range []struct {
		change  Change
		allow   []string
		refused bool
	}{
		{Change{Path: "main.go"}, nil, false},
		{Change{Path: "ci/check.sh"}, nil, true},
		{Change{Path: "ci/check.sh", Added: true}, nil, false},
		{Change{Path: "ci/check.sh", Deleted: true, RenamedTo: "check.sh"}, nil, true},
		{Change{Path: "ci/check.sh"}, []string{"./ci"}, false},
		{Change{Path: "web/yarn.lock"}, nil, true},
		{Change{Path: "docs/a/b.md", Added: true}, []string{"docs/*.md"}, true},
		{Change{Path: ".env", Added: true}, nil, true},
		{Change{Path: "examples/.env", Added: true}, nil, false},
		{Change{Path: "cart/cart_test.go"}, nil, false},
		{Change{Path: "cart/cart_test.go", Deleted: true}, nil, true},
		{Change{Path: "cart/cart_test.go", Deleted: true, RenamedTo: "shop/cart_test.go"}, nil, false},
		{Change{Path: "cart/cart_test.go", Deleted: true, RenamedTo: "cart/cart.go.off"}, nil, true},
		{Change{Path: "src/a.spec.ts", Deleted: true}, nil, true},
		{Change{Path: "pkg/tests/data.json", Deleted: true}, nil, true},
		{Change{Path: "test_output.txt", Deleted: true}, nil, false},
		{Change{Path: "api/test_run.log", Deleted: true}, nil, false},
		{Change{Path: "tests/__pycache__/test_cart.pyc", Deleted: true}, nil, false},
		{Change{Path: "tests/test_output.txt", Deleted: true}, nil, true},
		{Change{Path: "src/contest.py", Deleted: true}, nil, false},
	} {
		if got := Violations([]Change{each.change}, nil, c, each.allow); (len(got) > 0) != each.refused {
			t.Errorf("%+v: got %v", each, got)
		}
	}
}
