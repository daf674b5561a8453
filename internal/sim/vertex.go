package sim

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// VertexProject is the project of the account that [Server.ServiceAccount] describes.
const VertexProject = "simulated-project"

const (
	serviceAccountEmail = "weir@" + VertexProject + ".iam.gserviceaccount.com"
	tokenPath           = "/vertex/token"
)

var vertex = &family{
	authenticate: func(x *exchange) *problem {
		if denied := keyIn("Authorization", "X-Goog-Api-Key")(x); x.Key != x.server.accessToken {
			return denied
		}
		return nil
	},
	headers: gemini.headers,
	faults: merged(gemini.faults, map[Fault]problem{
		BadKey: {status: 401, kind: "UNAUTHENTICATED", code: "ACCESS_TOKEN_EXPIRED",
			message: "Request had invalid authentication credentials. Expected OAuth 2 access token, login cookie or other valid authentication credential."},
		WrongProject: {status: 403, kind: permissionDenied, code: "CONSUMER_INVALID", message: "Permission denied on resource project."},
		WrongRegion:  {status: 403, kind: permissionDenied, code: "LOCATION_POLICY_VIOLATED", message: "The location violates the organization's policy."},
		PermissionDenied: {status: 403, kind: permissionDenied, code: "IAM_PERMISSION_DENIED",
			message: "Permission 'aiplatform.endpoints.predict' denied on resource (or it may not exist)."},
		ModelNotFound: {status: 404, kind: "NOT_FOUND", message: "Publisher Model `{model}` was not found or your project does not have access to it."},
		NoCredit:      {status: 403, kind: permissionDenied, code: "BILLING_DISABLED", message: "This API method requires billing to be enabled."},
		RateLimited:   {status: 429, kind: resourceExhausted, message: "Quota exceeded for requests per minute with base model: {model}."},
		Overloaded:    {status: 429, kind: resourceExhausted, message: "Resource exhausted. Please try again later."},
	}),
	refuse:   refuseAsGoogle,
	envelope: googleEnvelope,
	models:   gemini.models,
	indent:   true,
}

// vertexClaude fails as Google does at the door, and as Anthropic does behind it.
var vertexClaude = &family{
	authenticate: vertex.authenticate,
	headers:      func(x *exchange) headers { return headers{"Request-Id": x.id} },
	faults: merged(vertex.faults, map[Fault]problem{
		Overloaded: anthropic.faults[Overloaded], ServerError: anthropic.faults[ServerError],
		ContextTooLong: anthropic.faults[ContextTooLong], ContentFiltered: anthropic.faults[ContentFiltered],
	}),
	refuse: refuseAsAnthropic,
	envelope: func(x *exchange, p problem) any {
		if strings.HasSuffix(p.kind, "_error") {
			return anthropicEnvelope(x, p)
		}
		return googleEnvelope(x, p)
	},
}

var googleOAuth = &family{
	authenticate: func(*exchange) *problem { return nil },
	headers:      gemini.headers,
	faults: map[Fault]problem{
		PermissionDenied: {status: 400, kind: "invalid_grant", message: "Invalid JWT Signature."},
		ServerError:      {status: 500, kind: "internal_failure", message: "Internal error."},
	},
	refuse: func(f flaw) problem {
		return problem{status: http.StatusBadRequest, kind: "invalid_grant", message: f.message}
	},
	envelope: func(_ *exchange, p problem) any { return obj{"error": p.kind, "error_description": p.message} },
}

func (s *Server) routeVertex() {
	claude := endpoint{inference: true, read: readVertexMessages, whole: message, stream: messageStream}
	for _, version := range []string{"/vertex/v1", "/vertex/v1beta1"} {
		publishers := version + "/projects/{project}/locations/{location}/publishers"
		s.routeMethods(vertex, publishers+"/google/models", map[string]endpoint{
			"generateContent": generateContent, "streamGenerateContent": streamGenerateContent,
			"countTokens": countTokens, "embedContent": embedContent,
			"predict": {inference: true, read: readInstances, whole: predictions},
		})
		s.routeMethods(vertexClaude, publishers+"/anthropic/models", map[string]endpoint{"rawPredict": claude, "streamRawPredict": claude})
		s.route(vertexClaude, "POST "+publishers+"/anthropic/models/count-tokens:rawPredict", endpoint{read: readVertexMessagesToCount, whole: messageTokens})
	}
	s.route(vertex, "GET /vertex/v1beta1/publishers/google/models", endpoint{whole: publisherModels})
	s.route(googleOAuth, "POST "+tokenPath, endpoint{public: true, read: readAssertion, whole: func(*exchange) any {
		return obj{"access_token": s.accessToken, "token_type": "Bearer", "expires_in": 3599}
	}})
	s.route(vertex, "/vertex/", noSuchPath)
}

func publisherModels(x *exchange) any {
	var models []obj
	for _, id := range x.models() {
		models = append(models, obj{"name": "publishers/google/models/" + id, "launchStage": "GA"})
	}
	return obj{"publisherModels": models}
}

func readVertexMessages(x *exchange) {
	x.body.need("anthropic_version").oneOf("vertex-2023-10-16")
	x.body.only(x.vertexFields(strings.TrimPrefix(messageFields, "model ")))
	x.readMessageLimits()
	x.readConversation()
}

func readVertexMessagesToCount(x *exchange) {
	x.body.only(x.vertexFields(countFields))
	x.readModel()
	x.readConversation()
}

// vertexFields adds those that Vertex knows beyond Anthropic's. It knows few betas.
func (x *exchange) vertexFields(fields string) string {
	fields += " anthropic_version anthropic_beta"
	if strings.Contains(x.Header.Get("Anthropic-Beta")+x.body.get("anthropic_beta").json(), "context-management-") {
		fields += " context_management"
	}
	return fields
}

// ServiceAccount returns the JSON key file of an account that may use Vertex on this Server, which
// clients reach at serverURL (without /vertex).
func (s *Server) ServiceAccount(serverURL string) []byte {
	der, _ := x509.MarshalPKCS8PrivateKey(s.accountKey()) // it knows RSA
	return encode(obj{
		"type": "service_account", "project_id": VertexProject, "client_email": serviceAccountEmail, "client_id": "1",
		"private_key_id": "simulated", "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		"token_uri": serverURL + tokenPath,
	})
}

func newAccountKey() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // it fails only for sizes that are too small
	return key
}

// readAssertion checks the signed JWT that a service account trades for an access token.
func readAssertion(x *exchange) {
	form, _ := url.ParseQuery(string(x.Body))
	parts := strings.Split(form.Get("assertion"), ".")
	if form.Get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || len(parts) != 3 {
		x.body.refuse("Invalid grant: a JWT bearer assertion is required.")
		return
	}
	payload, _ := decodeBase64(parts[1])
	signature, _ := decodeBase64(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	claims, now := parse(payload), float64(time.Now().Unix())
	switch expiry := claims.get("exp").number(); {
	case rsa.VerifyPKCS1v15(&x.server.accountKey().PublicKey, crypto.SHA256, digest[:], signature) != nil:
		x.body.refuse("Invalid JWT Signature.")
	case claims.get("iss").value != serviceAccountEmail:
		x.body.refuse("Invalid grant: account not found")
	case !strings.HasSuffix(claims.get("aud").str(), "/token"):
		x.body.refuse("Invalid JWT: Failed audience check.")
	case expiry < now || expiry > now+65*60:
		x.body.refuse("Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe.")
	case !among("https://www.googleapis.com/auth/cloud-platform", claims.get("scope").str()):
		x.body.refuse("Invalid OAuth scope or ID token audience provided.")
	}
}
