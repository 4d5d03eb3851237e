# It finds the right sum only once its prompt shows it the failing test.
amount='min(count, 1) * cents'
if grep -q 'want 2100' "$KELIX_PROMPT_FILE"; then
	amount='count * cents'
fi
cat > total.go <<GO
package shop

// Total returns what the cart costs in cents.
func (c Cart) Total() (total int) {
	for product, count := range c {
		cents, _ := Price(product)
		total += $amount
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
