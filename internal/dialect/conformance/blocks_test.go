package conformance

import (
	"testing"
)

func TestGeminisDraftOfAnImageIsShownOnlyIfNoOtherFollows(t *testing.T) {
	const draft = `{"thought":true,"inlineData":{"mimeType":"image/png","data":"ZHJh"}},{"thought":true,"text":"Good."}`
	for parts, want := range map[string]string{
		draft: "ZHJh",
		draft + "," + draft + `,{"inlineData":{"mimeType":"image/png","data":"Zmlu"}}`: "Zmlu",
	} {
		answer := `{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"STOP"}]}`
		out, _ := deliver(mustPrepare(t, hello(chat, false), toGemini), false, []byte(answer))
		wantJSON(t, out, "choices.0.message.images.#.image_url.url", `["data:image/png;base64,`+want+`"]`)
	}
}
