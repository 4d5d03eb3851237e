//go:build real

package main

import "testing"

func offline(t *testing.T, body func()) {
	t.Log("running without a network namespace: only Linux has them")
	body()
}
