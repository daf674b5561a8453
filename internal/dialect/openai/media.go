package openai

import (
	"bytes"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// ReadImage reads an image at a URL or a data URL.
func ReadImage(p *dialect.Prompt, url, detail jsondoc.Value) dialect.Part {
	f := dialect.FileAt(url.Text(), "image/jpeg")
	if !detail.Is("auto") {
		f.Detail = detail
	}
	return p.FilePart(f)
}

// readDrawings appends the images of an earlier answer.
func readDrawings(p *dialect.Prompt, parts []dialect.Part, images jsondoc.Value) []dialect.Part {
	for image := range images.Items() {
		if mime, data, ok := dialect.SplitDataURL(image.Get("image_url").Get("url").Text()); ok {
			parts = append(parts, dialect.Part{Kind: dialect.Media, File: &dialect.File{MIME: mime, Data: data, Drawn: true}})
		} else {
			p.Dropped.Add(dialect.EarlierImages)
		}
	}
	return parts
}

// ReadAudio reads an input_audio object.
func ReadAudio(p *dialect.Prompt, v jsondoc.Value) dialect.Part {
	mime := "audio/" + v.Get("format").Str()
	if v.Get("format").Is("mp3") {
		mime = "audio/mpeg"
	}
	return p.FilePart(&dialect.File{MIME: mime, Data: v.Get("data").Text()})
}

// ReadFile reads a file from the object that has its data or its URL.
func ReadFile(p *dialect.Prompt, v jsondoc.Value) dialect.Part {
	source, name := v.Get("file_data").Or(v.Get("file_url")).Text(), v.Get("filename").Text()
	f := dialect.FileAt(source, dialect.TypeByName(name, dialect.PDF))
	if !bytes.Contains(source[:min(len(source), len("https:"))], []byte(":")) {
		f.Data, f.URL = source, nil // bare base64
	}
	f.Name = name
	return p.FilePart(f)
}

// WriteFileName writes the name that OpenAI demands of an inline file.
func WriteFileName(w *jsondoc.Writer, f *dialect.File) {
	if w.Key("filename"); bytes.HasSuffix(f.Name, []byte(".pdf")) {
		w.Text(f.Name)
	} else if len(f.Name) > 0 {
		w.Text(f.Name, jsondoc.Text(".pdf"))
	} else {
		w.Str("document.pdf")
	}
}

var audioFormats = map[string]string{"audio/mpeg": "mp3", "audio/mp3": "mp3", "audio/wav": "wav", "audio/x-wav": "wav"}

// file writes the members of a content part that holds f.
func (w *writer) file(f *dialect.File) {
	inline := f.URL == nil
	switch kind := f.Feature(); {
	case kind == dialect.FeatureVision:
		f.WriteURL(w.Literal(`"type":"image_url"`).Key("image_url").Object().Key("url"))
		w.Copy("detail", f.Detail).EndObject()
	case kind == dialect.FeatureVideo && w.video:
		f.WriteURL(w.Literal(`"type":"video_url"`).Key("video_url").Object().Key("url"))
		w.EndObject()
	case audioFormats[f.MIME] != "" && inline && (!w.model.Known || dialect.ContainsAny(w.t.Lineage(), "audio")):
		w.Literal(`"type":"input_audio"`).Key("input_audio").Object().Key("data").Text(f.Data).Key("format").Str(audioFormats[f.MIME]).EndObject()
	case f.MIME == dialect.PDF && w.documents == documentURLs:
		f.WriteURL(w.Literal(`"type":"document_url"`).Key("document_url"))
	case f.MIME == dialect.PDF && (w.documents == anyFiles || w.documents == inlineFiles && inline):
		WriteFileName(w.Literal(`"type":"file"`).Key("file").Object(), f)
		f.WriteURL(w.Key("file_data"))
		w.EndObject()
	default:
		w.p.RefuseFile(f)
	}
}
