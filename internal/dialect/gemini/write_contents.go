package gemini

import (
	"cmp"
	"slices"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

func (w *writer) system() {
	if len(w.p.System) > 0 {
		w.Key("systemInstruction").Object()
		w.parts(w.p.System)
		w.EndObject()
	}
}

func (w *writer) contents() {
	w.Key("contents").Array()
	for i := range w.p.Messages {
		m := &w.p.Messages[i]
		if m.Role == dialect.Assistant {
			w.modelTurn(m.Parts)
			w.results(m.Results)
			continue
		}
		if m.Role == dialect.System {
			w.p.Dropped.Add(dialect.LateSystemRole)
		}
		w.Object().Literal(`"role":"user"`)
		w.parts(m.Parts)
		w.EndObject()
	}
	w.EndArray()
}

func (w *writer) parts(parts []dialect.Part) {
	w.Key("parts").Array()
	for i := range parts {
		w.data(&parts[i]).EndObject()
	}
	w.EndArray()
}

// data opens a part and writes its text or its file.
func (w *writer) data(part *dialect.Part) *jsondoc.Writer {
	f := part.File
	if w.Object(); f == nil {
		return w.Key("text").Text(part.Text)
	}
	if w.p.Drop("detail", f.Detail); f.URL != nil {
		if isUpload(f.URL.String()) { // only in Gemini's own dialect is its owner checked
			w.p.Refuse(f.Feature().String(), "a file uploaded to Google can be named only in Gemini's own dialect")
		}
		return w.Key("fileData").Object().Key("mimeType").Str(f.MIME).Key("fileUri").Text(f.URL).EndObject()
	}
	return w.Key("inlineData").Object().Key("mimeType").Str(f.MIME).Key("data").Text(f.Data).EndObject()
}

// modelTurn puts each signature back on the part that it came on. From Gemini 3 on the first call
// and any drawing must have one, if only the substitute.
func (w *writer) modelTurn(parts []dialect.Part) {
	var (
		onData   []jsondoc.Text
		nextCall jsondoc.Text
	)
	for _, part := range parts {
		if part.Kind == dialect.Reasoning && part.Thought.Form == onNext {
			onData = append(onData, part.Thought.Data)
		}
	}
	if w.model.number >= 300 {
		nextCall = jsondoc.Text(substitute)
	}
	w.Object().Literal(`"role":"model"`).Key("parts").Array()
	for i := range parts {
		switch part := &parts[i]; {
		case part.Kind == dialect.ToolCall:
			part.WriteObject(w.function("functionCall", part).Key("args"))
			w.EndObject().Optional("thoughtSignature", nextCall).EndObject()
			nextCall = nil
		case part.Kind != dialect.Reasoning:
			if w.data(part); len(onData) > 0 {
				w.Key("thoughtSignature").Text(onData[0])
				onData = onData[1:]
			} else if part.File != nil && part.File.Drawn && w.model.number >= 300 {
				w.Key("thoughtSignature").Str(substitute)
			}
			w.EndObject()
		case part.Thought.Form == onCall:
			nextCall = part.Thought.Data
		case part.Thought.Form == onEmpty:
			w.Object().Literal(`"text":""`).Key("thoughtSignature").Text(part.Thought.Data).EndObject()
		}
	}
	w.EndArray().EndObject()
}

// function opens a part and the call or response in it. Vertex takes ids only from Gemini 3 on.
func (w *writer) function(key string, part *dialect.Part) *jsondoc.Writer {
	if w.Object().Key(key).Object(); !w.t.OnVertex() || w.model.number >= 300 {
		w.Key("id").Str(part.ID)
	}
	return w.Key("name").Str(part.Name)
}

// results writes tools' results in the order of their calls, by which they are paired where there
// are no ids. Before Gemini 3 a response holds no media, so those follow as the user's.
func (w *writer) results(results []dialect.Part) {
	if len(results) == 0 {
		return
	}
	slices.SortFunc(results, func(a, b dialect.Part) int { return cmp.Compare(a.Call, b.Call) })
	var (
		media []dialect.Part
		few   [4]jsondoc.Text
	)
	w.Object().Literal(`"role":"user"`).Key("parts").Array()
	for i := range results {
		result, key := &results[i], "output"
		if result.Failed {
			key = "error"
		}
		w.function("functionResponse", result).Key("response").Object()
		w.Key(key).Text(dialect.Words(few[:0], result.Content, dialect.Newline)...).EndObject()
		var own []dialect.Part
		for _, part := range result.Content {
			if part.Kind == dialect.Media && part.File.URL == nil && w.model.number >= 300 {
				own = append(own, part)
			} else if part.Kind == dialect.Media {
				media = append(media, part)
			}
		}
		if len(own) > 0 {
			w.parts(own)
		}
		w.EndObject().EndObject()
	}
	if w.EndArray().EndObject(); len(media) > 0 {
		w.Object().Literal(`"role":"user"`)
		w.parts(media)
		w.EndObject()
	}
}
