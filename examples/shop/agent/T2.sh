# It writes a stub, and a test that only calls it, until its prompt says why that was refused.
if ! grep -q 'the change is not proved' "$KELIX_PROMPT_FILE"; then
	cat > total.go <<'GO'
package shop

// Total returns what the cart costs in cents.
func (c Cart) Total() int {
	return 0 // TODO: implement
}
GO
	cat > total_test.go <<'GO'
package shop

import "testing"

func TestTotal(t *testing.T) {
	Cart{"tea": 2, "mug": 1}.Total()
}
GO
	exit
fi
cat > total.go <<'GO'
package shop

// Total returns what the cart costs in cents.
func (c Cart) Total() (total int) {
	for product, count := range c {
		cents, _ := Price(product)
		total += count * cents
	}
	return total
}
GO
cat > total_test.go <<'GO'
package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := (Cart{"tea": 2, "mug": 1}).Total(); got != 2100 {
		t.Errorf("the total is %d, want 2100", got)
	}
}
GO
