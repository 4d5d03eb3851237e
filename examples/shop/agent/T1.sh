cat > cart.go <<'GO'
package shop

import "fmt"

// Cart holds how many of each product a visitor wants.
type Cart map[string]int

// Add puts one more of a product in the cart.
func (c Cart) Add(product string) error {
	if _, ok := Price(product); !ok {
		return fmt.Errorf("the shop has no %s", product)
	}
	c[product]++
	return nil
}
GO
cat > cart_test.go <<'GO'
package shop

import "testing"

func TestAdd(t *testing.T) {
	cart := Cart{}
	if cart.Add("tea") != nil || cart.Add("coffee") == nil || len(cart) != 1 {
		t.Errorf("the cart holds %v, want one tea", cart)
	}
}
GO
