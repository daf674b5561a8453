package conformance

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/internal/dialect"
)

// embeddingAsks returns each way of asking for n vectors of 8 numbers.
func embeddingAsks(n int) []ask {
	inputs := slices.Repeat([]string{"a text"}, n)
	request := object{"model": "models/m", "content": object{"parts": []any{object{"text": "a text"}}}, "outputDimensionality": 8}
	asks := []ask{
		{from: chat, body: encode(object{"model": "m", "input": inputs, "dimensions": 8})},
		{from: chat, body: encode(object{"model": "m", "input": inputs, "dimensions": 8, "encoding_format": "base64"})},
		{from: google, body: encode(object{"requests": slices.Repeat([]any{request}, n)}), method: "batchEmbedContents"},
	}
	if n == 1 {
		asks = append(asks, ask{from: google, body: encode(request), method: "embedContent"})
	}
	for i := range asks {
		asks[i].operation = dialect.Embed
	}
	return asks
}

func vectorsIn(t failer, body []byte) (vectors [][]float32) {
	for _, v := range first(gjson.ParseBytes(body), "data.#.embedding", "embeddings.#.values", "predictions.#.embeddings.values", "[embedding.values]").Array() {
		var vector []float32
		if v.IsArray() {
			for _, n := range v.Array() {
				vector = append(vector, float32(n.Num))
			}
		} else if packed, _ := base64.StdEncoding.DecodeString(v.Str); strings.HasPrefix(gjson.GetBytes(body, "model").Str, "pplx") {
			for _, b := range packed {
				vector = append(vector, float32(int8(b)))
			}
		} else {
			vector = make([]float32, len(packed)/4)
			if _, err := binary.Decode(packed, binary.LittleEndian, vector); err != nil {
				t.Fatalf("bad vector %s", v.Raw)
			}
		}
		vectors = append(vectors, vector)
	}
	return vectors
}

func TestEmbeddingsComeInTheFormAskedForFromEveryHost(t *testing.T) {
	w := newWorld()
	for to, n := range map[target]int{
		toChat.with("text-embedding-3-small"): 2, toGemini.with("gemini-embedding-001"): 2, toGemini.with("gemini-embedding-2"): 1,
		toVertex.with("text-embedding-005"): 2, toVertex.with("gemini-embedding-001"): 1, toVertex.with("gemini-embedding-2"): 1,
	} {
		for i, a := range embeddingAsks(n) {
			_, out := w.call(t, a, to)
			path := []string{"data.0.embedding.7", "data.0.embedding", "embeddings.0.values.7", "embedding.values.7"}[i]
			kind := []gjson.Type{gjson.Number, gjson.String, gjson.Number, gjson.Number}[i]
			if vectors := vectorsIn(t, out); len(vectors) != n || len(vectors[0]) != 8 || gjson.GetBytes(out, path).Type != kind {
				t.Errorf("%s from %s: %s", a.body, to, out)
			}
		}
	}
}

func TestVectorsKeepTheOrderOfTheirInputs(t *testing.T) {
	x := mustPrepare(t, embeddingAsks(2)[2], toChat)
	out, _ := x.Whole(nil, []byte(`{"data":[{"index":1,"embedding":"AAAAQA=="},{"index":0,"embedding":[ 1 ]}],"usage":{"total_tokens":4}}`))
	wantJSON(t, out, "embeddings.#.values", "[[1],[2]]", "usageMetadata.promptTokenCount", "4")

	_, err := mustPrepare(t, embeddingAsks(2)[2], toChat).Whole(nil, []byte(`{"data":[{"index":0,"embedding":[1]}]}`))
	if _, ok := errors.AsType[*dialect.Failure](err); !ok {
		t.Errorf("one vector for two inputs gave %v", err)
	}
}

func TestEmbeddingsThatATargetCannotMakeAreRefused(t *testing.T) {
	_, err := prepare(embeddingAsks(1)[0], toClaude)
	wantRefusal(t, err, dialect.CodeUnsupported, "embeddings")
	_, err = prepare(ask{from: chat, operation: dialect.Embed, body: `{"model":"m","input":[[1,2]]}`}, toGemini)
	wantRefusal(t, err, dialect.CodeUnsupported, "input of tokens")
	_, err = prepare(ask{from: google, operation: dialect.Embed, body: `{"content":{"parts":[{"inlineData":{"data":"AA=="}}]}}`}, toChat)
	wantRefusal(t, err, dialect.CodeUnsupported, "inlineData")
}
