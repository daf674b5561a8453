package media

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

const defaultModerator = "omni-moderation-latest"

var modelField = dialect.Field{Key: "model", Kind: jsondoc.String, Required: true}

// Numbers and booleans are of no fixed kind, as a form gives them as strings.
var policyFields = map[dialect.Operation][]dialect.Field{
	dialect.Draw: {
		modelField, {Key: "prompt", Kind: jsondoc.String}, {Key: "size", Kind: jsondoc.String}, {Key: "quality", Kind: jsondoc.String},
		{Key: "output_format", Kind: jsondoc.String}, {Key: "n"}, {Key: "frame_count"}, {Key: "stream"}, {Key: "user"},
		{Key: "images", Kind: jsondoc.Array}, {Key: "mask"}, {Key: "markup"}, {Key: "svg", Kind: jsondoc.Object}, {Key: "svg[model]", Kind: jsondoc.String},
	},
	dialect.Speak: {
		modelField, {Key: "input", Kind: jsondoc.String, Required: true}, {Key: "stream_format", Kind: jsondoc.String}, {Key: "speed"}, {Key: "voice"},
	},
	dialect.Transcribe: {modelField, {Key: "file", Kind: jsondoc.Object, Required: true}, {Key: "stream"}},
	dialect.Moderate:   {{Key: "model", Kind: jsondoc.String}, {Key: "input", Required: true}},
	dialect.Converse:   {modelField},
}

// Inspect reads what policy needs from a request, which may stand for a form.
func (Codec) Inspect(r *dialect.Request) error {
	body := r.Body
	if r.Operation == dialect.Transcribe && r.Form == nil {
		return dialect.Invalid("file", "Send the recording as multipart/form-data.")
	}
	if err := dialect.CheckFields(body, policyFields[r.Operation]); err != nil {
		return err
	}
	r.Model, r.Choices = body.Get("model").Str(), 1
	r.NameEndUser(body.Get("user"), body.Get("safety_identifier"))
	if r.Form != nil {
		r.Media = r.Form.Files
	}
	if err := inspectSettings(r); err != nil {
		return err
	}
	switch r.Operation {
	case dialect.Draw:
		for _, source := range append(slices.Collect(body.Get("images").Items()), body.Get("mask"), body.Get("markup"), body.Get("image")) {
			inspectImage(r, source)
		}
		r.AddModel(body.Get("svg").Get("model").Or(body.Get("svg[model]")))
	case dialect.Speak:
		r.Stream = body.Get("stream_format").Is("sse")
		r.AddReference(body.Get("voice").Get("id"))
	case dialect.Transcribe:
		r.Stream = r.Stream && !strings.Contains(r.Model, "whisper") // which gives a plain answer all the same
	case dialect.Moderate:
		r.Model, r.Stream = cmp.Or(r.Model, defaultModerator), false
		for part := range body.Get("input").Items() {
			inspectImage(r, part)
		}
	case dialect.Converse:
		r.Stream, r.Media = true, 1 // all that it will hear
	}
	return nil
}

// inspectSettings refuses what a provider might read as another number than the hold was made for.
func inspectSettings(r *dialect.Request) error {
	for _, key := range []string{"n", "frame_count", "speed"} {
		if v := r.Body.Get(key); v.Present() && !(number(v) >= 0.1 && number(v) <= 1000) {
			return dialect.Invalid(key, "%q must be one number from 0.1 to 1000", key)
		}
	}
	r.Choices = max(1, int64(math.Ceil(number(r.Body.Get("n")))))
	if v := r.Body.Get("stream"); v.Present() {
		var err error
		if r.Stream, err = strconv.ParseBool(scalar(v)); err != nil {
			return dialect.Invalid("stream", `"stream" must be true or false`)
		}
	}
	return nil
}

func scalar(v jsondoc.Value) string { return strings.Trim(string(v.Raw()), `"`) }

// number reads one that may stand in a string. Anything else is zero.
func number(v jsondoc.Value) float64 {
	n, _ := strconv.ParseFloat(scalar(v), 64)
	return n
}

// inspectImage counts an image that is given by its address or id, if source is one.
func inspectImage(r *dialect.Request, source jsondoc.Value) {
	url := source.Get("image_url").Or(source.Get("url"))
	if id := source.Get("file_id"); url.Or(id).Present() {
		r.AddMedia(0, url.Get("url").Or(url).Text())
		r.AddReference(id)
	}
}

// Performed returns the words of a request that become a picture or a sound, from which no
// placeholder could be restored.
func Performed(r *dialect.Request) []byte {
	switch r.Operation {
	case dialect.Draw:
		return r.Body.Get("prompt").Bytes()
	case dialect.Speak:
		return r.Body.Get("input").Bytes()
	case dialect.Converse:
		return r.Body.Raw()
	}
	return nil
}

// WantsText reports whether a request for a transcript asks for it in a format other than JSON.
func WantsText(r *dialect.Request) bool {
	return r.Body.Get("response_format").Is("text") || WantsSubtitles(r)
}
