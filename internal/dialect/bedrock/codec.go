// Package bedrock is the codec of Amazon Bedrock's Converse API, which only providers speak.
package bedrock

import (
	"bytes"
	"encoding/binary"
	"net/url"

	"github.com/aws/smithy-go/eventstream"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Codec is the dialect as a provider.
type Codec struct{}

// Name returns dialect.Bedrock.
func (Codec) Name() dialect.Name { return dialect.Bedrock }

// Counts reports that Bedrock counts tokens, though it refuses to for some models.
func (Codec) Counts(*dialect.Target) bool { return true }

// ReadCount reads a token count.
func (Codec) ReadCount(body jsondoc.Value) jsondoc.Value { return body.Get("inputTokens") }

// ReadModels reads the list of foundation models, or one page of inference profiles.
func (Codec) ReadModels(body jsondoc.Value) (models []dialect.ModelInfo, nextQuery string) {
	for v := range body.Get("modelSummaries").Or(body.Get("inferenceProfileSummaries")).Items() {
		models = append(models, dialect.ModelInfo{
			ID:     v.Get("modelId").Or(v.Get("inferenceProfileId")).Str(),
			Owner:  v.Get("providerName").Str(),
			Embeds: v.Get("outputModalities").First().Is("EMBEDDING"),
		})
	}
	if token := body.Get("nextToken").Str(); token != "" {
		nextQuery = "maxResults=1000&nextToken=" + url.QueryEscape(token)
	}
	return models, nextQuery
}

// FrameSize reads the length with which a frame starts.
func (Codec) FrameSize(b []byte) int {
	const lengthSize = 4
	if len(b) < lengthSize {
		return 0
	}
	return max(lengthSize, int(binary.BigEndian.Uint32(b)))
}

// ReadFrame checks a frame, and names the event after its type or its exception.
func (Codec) ReadFrame(e *dialect.Event) error {
	message, err := eventstream.NewDecoder().Decode(bytes.NewReader(e.Raw), make([]byte, 0, len(e.Raw)+bytes.MinRead))
	if err != nil {
		return err
	}
	e.Data = message.Payload
	for _, header := range message.Headers {
		switch header.Name {
		case ":event-type", ":exception-type", ":error-code":
			e.Name = []byte(header.Value.String())
		case ":error-message":
			var w jsondoc.Writer
			e.Data = w.Object().Key("message").Str(header.Value.String()).EndObject().Buf
		}
	}
	return nil
}
