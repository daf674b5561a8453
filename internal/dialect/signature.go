package dialect

import (
	"bytes"
	"encoding/base64"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A seal carries one provider's reasoning in the signature slot of another dialect, with its origin,
// so that it goes back only there. It is base64, as Google's clients decode that slot. Seals are no
// secret and prove nothing: the provider checks its own signature.
const (
	sealMagic  = "weir1:"
	sealPrefix = "d2VpcjE6" // sealMagic in base64
)

// IsSeal reports whether a signature is one of Weir's seals.
func IsSeal(signature jsondoc.Value) bool {
	return bytes.HasPrefix(signature.Text(), []byte(sealPrefix))
}

// Seal returns a seal of the reasoning among blocks. withText includes the words of the reasoning,
// for callers that may not bring them back.
func Seal(origin Name, blocks []Block, withText bool) jsondoc.Text {
	return base64.StdEncoding.AppendEncode(nil, appendThoughts([]byte(sealMagic), origin, blocks, withText))
}

// appendThoughts writes each piece of reasoning with its place among the tool calls and the text.
func appendThoughts(dst []byte, origin Name, blocks []Block, withText bool) []byte {
	// Gemini and OpenAI have the words inside the signature; the others want them beside it.
	withText = withText && origin != Gemini && origin != Responses
	w := jsondoc.Writer{Buf: dst}
	w.Object().Key("origin").Str(string(origin)).Key("thoughts").Array()
	calls, afterText := int64(0), false
	for i := range blocks {
		switch b := &blocks[i]; {
		case b.Empty():
		case b.Kind == ToolCall:
			calls, afterText = calls+1, false
		case b.Kind == Text:
			afterText = true
		case b.Kind == Reasoning:
			w.Object().Key("calls").Int(calls).Key("after_text").Bool(afterText)
			w.Key("form").Str(b.Signature.Form).Optional("data", b.Signature.Data)
			if withText {
				w.Optional("text", b.Text)
			}
			w.EndObject()
		}
	}
	return w.EndArray().EndObject().Buf
}
