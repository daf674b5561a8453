package price

import "strings"

// plainName lowers a model's name and takes it out of a resource path or ARN.
func plainName(provider, name string) string {
	name = strings.ToLower(name)
	for _, path := range paths[provider] {
		if _, model, ok := strings.Cut(name, path); ok {
			return model
		}
	}
	return name
}

// paths holds what may stand before the name of a provider's stock model.
var paths = map[string][]string{
	"gemini":  {"models/"},
	"vertex":  {"models/"},
	"bedrock": {":foundation-model/", ":inference-profile/"},
}

// Endings that name a snapshot of a model rather than another model; # stands for a digit.
var (
	dates     = []string{"-20##-##-##", "-20######"}
	revisions = map[string][]string{
		"gemini":  {"-00#"},
		"vertex":  {"-00#", "@00#", "@20######", "@default", "@latest"},
		"bedrock": {"-v1:0", "-v1"},
	}
)

// widerName returns the name of the model of which name is a snapshot, or "" if it is none.
func widerName(provider, name string) string {
	for _, endings := range [][]string{dates, revisions[provider]} {
		for _, ending := range endings {
			if endsLike(name, ending) {
				return name[:len(name)-len(ending)]
			}
		}
	}
	return ""
}

func endsLike(name, ending string) bool {
	if len(name) < len(ending) {
		return false
	}
	for i, b := range []byte(name[len(name)-len(ending):]) {
		if want := ending[i]; want == '#' && (b < '0' || b > '9') || want != '#' && b != want {
			return false
		}
	}
	return true
}

// cutGeography turns the id of a Bedrock inference profile into that of its model, whose price is
// the regional one. GovCloud is left alone, since it is dearer still.
func cutGeography(provider, name string) (string, bool) {
	if provider != "bedrock" {
		return name, false
	}
	switch geography, model, _ := strings.Cut(name, "."); geography {
	case "global", "us", "eu", "apac", "au", "ca", "in", "jp":
		return model, true
	}
	return name, false
}
