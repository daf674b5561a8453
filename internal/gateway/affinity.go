package gateway

import (
	"net/http"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
	"github.com/weir-gateway/weir/internal/note"
	"github.com/weir-gateway/weir/internal/route"
)

// Encrypted reasoning can be read only by the account that issued it. Where a call could go to more
// than one, the issuer of each answer's reasoning is noted, and the next turn is sent there.

func signatureKey(signature jsondoc.Text) string { return "signature:" + signature.String() }

// followReasoning moves the targets of the issuing key to the front. It rules out the other keys
// that would be sent OpenAI's encrypted reasoning, which they refuse; other families go without it.
func (c *call) followReasoning(targets []route.Target) error {
	c.manyKeys = slices.ContainsFunc(targets, func(t route.Target) bool { return t.Key != targets[0].Key })
	if !c.manyKeys || c.request.Operation != dialect.Generate {
		return nil
	}
	signature := history.LastSignature(c.request.Body)
	if signature == nil {
		return nil
	}
	key := signatureKey(signature)
	notes, err := c.lookUp([]string{key})
	issuer := notes[key].CredentialID
	if issuer == "" {
		return err
	}
	issued := func(t route.Target) bool { return t.Key != nil && t.Key.ID == issuer }
	others := slices.DeleteFunc(slices.Clone(targets), issued)
	own := slices.DeleteFunc(targets, func(t route.Target) bool { return !issued(t) })
	copy(targets[len(own):], others)

	for i, t := range targets {
		if !issued(t) && t.Refusal == nil && string(notes[key].Data) == string(dialect.Responses) && t.Key.Account.Vendor.Responses {
			targets[i].Refusal = refusal(http.StatusBadRequest, dialect.CodeUnsupported,
				"The request holds encrypted reasoning that only the key which issued it can read, and that key does not serve this call. Send the history without it.")
		}
	}
	return nil
}

// signatureNote returns the note of the attempt's reasoning, as the caller will bring it back.
func (a *attempt) signatureNote(answer func() []byte) (notes []note.Note) {
	signed := func(b dialect.Block) bool { return len(b.Signature.Data) > 0 }
	if !a.manyKeys || !slices.ContainsFunc(a.exchange.Answer.Blocks, signed) {
		return nil
	}
	body, _ := jsondoc.Parse(answer()) // it has been read once already
	if signature := history.LastSignature(body); signature != nil {
		notes = append(notes, note.Note{Key: signatureKey(signature), CredentialID: a.target.Key.ID, Data: []byte(a.exchange.Answer.Origin)})
	}
	return notes
}
