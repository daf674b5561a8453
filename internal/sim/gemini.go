package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

const (
	invalidArgument   = "INVALID_ARGUMENT"
	permissionDenied  = "PERMISSION_DENIED"
	resourceExhausted = "RESOURCE_EXHAUSTED"
	googleRPC         = "type.googleapis.com/google.rpc."
)

// In Google's problems, kind is the status and code the reason.
var gemini = &family{
	authenticate: func(x *exchange) *problem {
		x.Key = x.r.URL.Query().Get("key")
		return keyIn("X-Goog-Api-Key")(x)
	},
	headers: func(*exchange) headers { return headers{"Server": "scaffolding on HTTPServer2"} },
	faults: map[Fault]problem{
		BadKey:           {status: 400, kind: invalidArgument, code: "API_KEY_INVALID", message: "API key not valid. Please pass a valid API key."},
		Suspended:        {status: 403, kind: permissionDenied, code: "CONSUMER_SUSPENDED", message: "Permission denied: Consumer 'api_key:{key}' has been suspended."},
		WrongRegion:      {status: 400, kind: "FAILED_PRECONDITION", message: "User location is not supported for the API use."},
		PermissionDenied: {status: 403, kind: permissionDenied, code: "API_KEY_SERVICE_BLOCKED", message: "Requests to this API are blocked."},
		ModelNotFound: {status: 404, kind: "NOT_FOUND",
			message: "models/{model} is not found for API version v1beta, or is not supported for generateContent."},
		NoCredit: {status: 402, kind: resourceExhausted, message: "Your prepayment credits are depleted."},
		RateLimited: {status: 429, kind: resourceExhausted,
			message: "You exceeded your current quota, please check your plan and billing details.\nPlease retry in 20s.",
			details: []obj{
				{"@type": googleRPC + "QuotaFailure", "violations": []obj{{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel", "quotaValue": "1000"}}},
				{"@type": googleRPC + "RetryInfo", "retryDelay": "20s"},
			}},
		Overloaded:  {status: 503, kind: "UNAVAILABLE", message: "The model is overloaded. Please try again later."},
		ServerError: {status: 500, kind: "INTERNAL", message: "An internal error has occurred."},
		ContextTooLong: {status: 400, kind: invalidArgument,
			message: "The input token count (1250000) exceeds the maximum number of tokens allowed (1048576)."},
	},
	refuse:   refuseAsGoogle,
	envelope: googleEnvelope,
	models:   []string{"gemini-2.5-flash", "gemini-2.5-pro", "gemini-3-flash-preview", "gemini-embedding-001"},
	indent:   true,
}

var (
	generateContent       = endpoint{inference: true, read: readGenerate, whole: generated}
	streamGenerateContent = endpoint{inference: true, read: readGenerateStream, stream: generatedStream}
	countTokens           = endpoint{read: readContentsToCount, whole: contentTokens}
	embedContent          = endpoint{inference: true, read: readEmbedContent, whole: contentEmbedding}
)

func (s *Server) routeGemini() {
	for _, base := range []string{"/gemini/v1beta/models", "/gemini/v1/models"} {
		s.routeMethods(gemini, base, map[string]endpoint{
			"generateContent": generateContent, "streamGenerateContent": streamGenerateContent,
			"countTokens": countTokens, "embedContent": embedContent,
			"batchEmbedContents": {inference: true, read: readBatchEmbedContents, whole: contentEmbeddings},
		})
		s.route(gemini, "GET "+base, endpoint{whole: geminiModels})
		s.route(gemini, "GET "+base+"/{model}", endpoint{whole: func(x *exchange) any { return geminiModel(x.Model) }})
	}
	s.route(gemini, "/gemini/", noSuchPath)
}

// routeMethods serves base/{model}:{method}, which is one segment to the mux.
func (s *Server) routeMethods(f *family, base string, methods map[string]endpoint) {
	s.mux.HandleFunc("POST "+base+"/{model}", func(w http.ResponseWriter, r *http.Request) {
		model, method, _ := strings.Cut(r.PathValue("model"), ":")
		r.SetPathValue("model", model)
		e, ok := methods[method]
		if !ok {
			e = noSuchPath
		}
		s.serve(f, e, w, r)
	})
}

func refuseAsGoogle(f flaw) problem {
	p := problem{status: http.StatusBadRequest, kind: invalidArgument, message: f.message}
	switch path := snakeCase(f.path); f.kind {
	case malformed:
		p.message = "Invalid JSON payload received."
	case unknownField:
		i := strings.LastIndex(f.path, ".")
		p.message = fmt.Sprintf("Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", f.path[i+1:], snakeCase(f.path[:max(i, 0)]))
	case missingField:
		p.message = fmt.Sprintf("* GenerateContentRequest.%s: missing field.", path)
	case wrongType, wrongValue:
		p.message = fmt.Sprintf("Invalid value at '%s': %s.", path, f.message)
	}
	if f.status == http.StatusNotFound {
		p.kind = "NOT_FOUND"
	}
	return p
}

func googleEnvelope(x *exchange, p problem) any {
	e := obj{"code": p.status, "message": p.message, "status": p.kind}
	if p.details != nil {
		e["details"] = p.details
	} else if p.code != "" {
		metadata := obj{"service": "generativelanguage.googleapis.com"}
		if x.Provider == "vertex" {
			metadata["service"] = "aiplatform.googleapis.com"
		}
		if p.code == "CONSUMER_SUSPENDED" {
			metadata["containerInfo"] = "api_key:" + x.Key
		}
		e["details"] = []obj{{"@type": googleRPC + "ErrorInfo", "reason": p.code, "domain": "googleapis.com", "metadata": metadata}}
	}
	return obj{"error": e}
}

func geminiModels(x *exchange) any {
	ids, more := x.modelPage("pageToken", "pageSize", 50)
	models := make([]obj, len(ids))
	for i, id := range ids {
		models[i] = geminiModel(id)
	}
	page := obj{"models": models}
	if more {
		page["nextPageToken"] = ids[len(ids)-1]
	}
	return page
}

func geminiModel(id string) obj {
	method := "generateContent"
	if strings.Contains(id, "embedding") {
		method = "embedContent"
	}
	return obj{
		"name": "models/" + id, "version": "001", "displayName": id + " (simulated)",
		"inputTokenLimit": 1048576, "outputTokenLimit": 65536, "supportedGenerationMethods": []string{method, "countTokens"},
	}
}

func readEmbedContent(x *exchange) {
	x.body.doc.proto = true
	x.readContentToEmbed(x.body)
}

func readBatchEmbedContents(x *exchange) {
	x.body.doc.proto = true
	for _, r := range x.body.only("requests").need("requests").items(1, 100) {
		if model := r.need("model"); model.str() != "models/"+x.Model {
			model.expected("the model of the path, models/%s", x.Model)
		}
		x.readContentToEmbed(r)
	}
}

func (x *exchange) readContentToEmbed(r node) {
	r.only("model content taskType title outputDimensionality autoTruncate embedContentConfig")
	x.prompt.dimensions = cmp.Or(r.get("outputDimensionality").integer(1, 3072), 3072)
	x.toEmbed(x.partsText(r.need("content").only("role parts").need("parts").items(1, unbounded)))
}

func contentEmbedding(x *exchange) any {
	values := obj{"values": embed(x.prompt.inputs[0], x.prompt.dimensions)}
	return x.withEmbeddingUsage(obj{"embedding": values})
}

func contentEmbeddings(x *exchange) any {
	embeddings := make([]obj, len(x.prompt.inputs))
	for i, text := range x.prompt.inputs {
		embeddings[i] = obj{"values": embed(text, x.prompt.dimensions)}
	}
	return x.withEmbeddingUsage(obj{"embeddings": embeddings})
}

// withEmbeddingUsage adds usage, which the first generation of models does not report.
func (x *exchange) withEmbeddingUsage(o obj) obj {
	if strings.HasSuffix(x.Model, "-001") && x.reply.Usage == nil {
		return o
	}
	return x.withUsage(o, "usageMetadata", obj{"promptTokenCount": x.answer.usage.prompt()})
}
