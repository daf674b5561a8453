package texts

import (
	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/dialect/history"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// DropReasoning removes from a model's turn the reasoning whose signature may cover the turns before
// it, and counts what it removed. That is Anthropic's, in whichever dialect it is carried. OpenAI's
// and Google's own stays valid, and both refuse a tool call that comes without it.
func DropReasoning(patch *jsondoc.Patch, turn history.Turn) (dropped int) {
	if turn.Get("type").Is("reasoning") && dialect.IsSeal(turn.Get("encrypted_content")) {
		patch.Remove(turn.Value)
		return 1
	}
	for _, key := range []string{"reasoning_details", "thinking_blocks"} {
		dropped += turn.Get(key).Len()
		patch.Delete(turn.Value, key)
	}
	for part := range turn.Get("parts").Items() {
		if signature := part.Get("thoughtSignature").Or(part.Get("thought_signature")); dialect.IsSeal(signature) {
			patch.DeleteMember(signature)
			dropped++
		}
	}
	return dropped + dropThinking(patch, turn.Value)
}

// dropThinking removes a message's signed blocks, or the message if it holds nothing else.
func dropThinking(patch *jsondoc.Patch, message jsondoc.Value) int {
	var blocks []jsondoc.Value
	content := message.Get("content")
	for block := range content.Items() {
		if kind := block.Get("type"); kind.Is("redacted_thinking") || kind.Is("thinking") && !block.Get("signature").Zero() {
			blocks = append(blocks, block)
		}
	}
	dropped := len(blocks)
	if dropped > 0 && dropped == content.Len() && message.Len() == 2 {
		blocks = []jsondoc.Value{message}
	}
	for _, block := range blocks {
		patch.Remove(block)
	}
	return dropped
}
