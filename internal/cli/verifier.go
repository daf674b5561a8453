package cli

import (
	"context"

	"github.com/weir-gateway/weir/internal/credential"
)

// startVerifier returns a channel that is closed when the credentials that are new at this start have
// had their first verification.
func (n *node) startVerifier() <-chan struct{} {
	verifier, first := &credential.Verifier{Service: n.credentials, DB: n.db, Log: n.log}, make(chan struct{})
	n.gateway.Observe = verifier.Observe
	n.run(func(ctx context.Context) {
		_ = verifier.VerifyDue(ctx) // Run tries again, and reports
		close(first)
		verifier.Run(ctx)
	})
	return first
}
