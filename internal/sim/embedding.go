package sim

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"strings"
	"unicode"
)

// embed hashes the words of a text into a unit vector, so that texts which share words are close.
func embed(text string, dimensions int) []float32 {
	sums := make([]float64, dimensions)
	sums[0] = 0.01 // a text without words needs a direction too
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isGap) {
		h := fnv.New32a()
		h.Write([]byte(word))
		sums[h.Sum32()%uint32(dimensions)]++
	}
	var length float64
	for _, v := range sums {
		length = math.Hypot(length, v)
	}
	vector := make([]float32, dimensions)
	for i, v := range sums {
		vector[i] = float32(v / length)
	}
	return vector
}

func (x *exchange) toEmbed(text string) {
	x.prompt.inputs = append(x.prompt.inputs, text)
	x.hear("user", text)
}

var openAIEmbeddings = endpoint{inference: true, read: readEmbeddings, whole: embeddingList}

func readEmbeddings(x *exchange) {
	b := x.body
	x.readModel()
	if x.Provider == "mistral" {
		b.only("model input encoding_format output_dimension output_dtype metadata")
	}
	b.get("encoding_format").oneOf("float base64")
	x.prompt.dimensions = max(b.get("dimensions").integer(1, 3072), b.get("output_dimension").integer(1, 3072))
	if x.prompt.dimensions == 0 {
		x.prompt.dimensions = 1536
	}
	inputs := []node{b.need("input")}
	if !inputs[0].isString() {
		items := inputs[0].items(1, 2048)
		if len(items) == 0 {
			return
		}
		if _, tokenized := items[0].value.(float64); !tokenized {
			inputs = items
		}
	}
	for _, input := range inputs {
		if !input.isString() {
			input.items(1, unbounded)
		}
		x.toEmbed(input.json())
	}
}

func embeddingList(x *exchange) any {
	data := make([]obj, len(x.prompt.inputs))
	for i, text := range x.prompt.inputs {
		var vector any = embed(text, x.prompt.dimensions)
		if x.body.get("encoding_format").value == "base64" {
			packed, _ := binary.Append(nil, binary.LittleEndian, vector) // its size is fixed
			vector = encodeBase64(packed)
		}
		data[i] = obj{"object": "embedding", "index": i, "embedding": vector}
	}
	n := x.answer.usage.prompt()
	list := obj{"object": "list", "data": data, "model": x.Model}
	return x.withUsage(list, "usage", obj{"prompt_tokens": n, "total_tokens": n})
}

// withUsage adds usage to o, unless the reply is to have none.
func (x *exchange) withUsage(o obj, name string, usage any) obj {
	if !x.reply.NoUsage {
		o[name] = usage
	}
	return o
}
