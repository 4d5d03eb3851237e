// Package shop is a small shop, for kelix to finish.
package shop

var prices = map[string]int{"tea": 450, "mug": 1200}

// Price returns what a product costs in cents, and whether the shop has it.
func Price(product string) (cents int, ok bool) {
	cents, ok = prices[product]
	return cents, ok
}
