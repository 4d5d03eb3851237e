cat > pay.go <<'GO'
package shop

import "fmt"

// Pay returns the change for a sum in cents.
func (c Cart) Pay(cents int) (change int, err error) {
	if cents < c.Total() {
		return 0, fmt.Errorf("%d cents are missing", c.Total()-cents)
	}
	return cents - c.Total(), nil
}
GO
cat > pay_test.go <<'GO'
package shop

import "testing"

func TestPay(t *testing.T) {
	cart := Cart{"tea": 1}
	if change, err := cart.Pay(500); err != nil || change != 50 {
		t.Errorf("the change is %d (%v), want 50", change, err)
	}
	if _, err := cart.Pay(400); err == nil {
		t.Error("400 cents paid for 450")
	}
}
GO
