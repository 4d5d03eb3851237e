package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Price is what a million tokens of each kind cost, in dollars.
type Price struct{ Input, Cached, CacheWrite, Output float64 }

// unsetRate marks a key that a price's table lacks, since 0 is a price.
const unsetRate = -1

func (p *Price) settings() []setting {
	rate := func(key string, target *float64) setting {
		return value(key, target, "a number of dollars for a million tokens, as in 1.25", func(n float64) bool { return n >= 0 && !math.IsInf(n, 0) })
	}
	return []setting{rate("input", &p.Input), rate("cached", &p.Cached), rate("cache_write", &p.CacheWrite), rate("output", &p.Output)}
}

// priceSettings returns the keys of [prices.NAME]. A name with dots needs no quotes.
func (r *reader) priceSettings(table []string) []setting {
	name := strings.Join(table[1:], ".")
	if r.prices[name] == nil {
		r.prices[name] = &Price{unsetRate, unsetRate, unsetRate, unsetRate}
	}
	return inTable("prices."+name, r.prices[name].settings()...)
}

// completePrices only warns of half a price, since config set takes one key at a time.
func (c *Config) completePrices() {
	for _, name := range slices.Sorted(maps.Keys(c.prices)) {
		p := c.prices[name]
		for _, rate := range []*float64{&p.Cached, &p.CacheWrite} {
			if *rate == unsetRate {
				*rate = p.Input
			}
		}
		if p.Input != unsetRate && p.Output != unsetRate {
			continue
		}
		if delete(c.prices, name); len(c.Problems) < mostProblems {
			problem := c.Problem("prices."+name, fmt.Sprintf("the price of %q is not used, as it needs both input and output", name), "give each in dollars for a million tokens")
			problem.Warning = true
			c.Problems = append(c.Problems, problem)
		}
	}
}

// PriceName is the name of the agent's table under [prices]. A model never gets its
// adapter's price, which may be that of a far cheaper one.
func (a Agent) PriceName() string { return cmp.Or(a.Model, a.Adapter) }

func (c Config) withPrice(a Agent) Agent {
	a.Price, a.prices = c.prices[a.PriceName()], c.prices
	return a
}
