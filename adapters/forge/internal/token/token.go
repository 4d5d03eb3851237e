// Package token finds the token for a forge.
package token

import (
	"os"

	"kelix/adapters/forge/internal/address"
	"kelix/loop/fault"
)

// Token is a token, and where it came from.
type Token struct{ Value, Source string }

// Find returns the token for a server.
func Find(a address.Address) (Token, error) {
	if value := os.Getenv("KELIX_FORGE_TOKEN"); value != "" {
		return Token{value, "KELIX_FORGE_TOKEN"}, nil
	}
	return Token{}, fault.New(fault.Setup, "there is no token for "+a.Server.Host, "set KELIX_FORGE_TOKEN")
}
