// Package sim simulates AI providers, for tests and for the demo.
//
// A [Server] answers under one path for each provider:
//
//	/openai/v1      /azure       /compatible/v1  /mistral/v1  /openrouter/api/v1
//	/anthropic/v1   /bedrock     /gemini/v1beta  /vertex/v1
//
// It checks credentials and requests as strictly as the provider does, refuses in the provider's
// own shape, and otherwise gives a [Reply] in the provider's dialect. It judges Weir's codecs, and
// so shares no code with them.
package sim

import (
	"cmp"
	"crypto/rsa"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Options configure a [Server]. The zero value is usable.
type Options struct {
	// Keys are the API keys that are accepted. Without any, every non-empty key is.
	Keys []string
	// AWSKeys, by access key id, are the credentials whose signatures are accepted.
	AWSKeys map[string]AWSKey
	// Accounts gives keys an account; keys that it leaves out share one. Signatures and stored
	// responses are good only within the account that they were issued to.
	Accounts map[string]string
	// Models are the only models that exist. Without any, every name is served and the model
	// lists show a few that are typical of each provider.
	Models []string
	// Pace is the delay between stream events for replies that set none.
	Pace time.Duration
	// ForeignSignatures accepts signatures, and ids of stored responses, that were not issued here.
	ForeignSignatures bool
	// SlowBatches keeps batches in progress until [Server.FinishBatches]. Otherwise one ends when it is
	// first asked about.
	SlowBatches bool
	// Keep is how many calls, requests, stored responses, and files and batches are remembered: 1000 if zero.
	Keep int
	// TranscriptDelay is how long after its commit the transcript of realtime speech comes.
	TranscriptDelay time.Duration
}

// Call is one request that a [Server] received.
type Call struct {
	Provider string // the first segment of the path
	Method   string
	Path     string
	Query    string
	Header   http.Header
	Body     []byte
	Key      string // the API key, access token or AWS access key id

	Model       string
	Stream      bool
	System      string       // the system prompt
	UserText    string       // the text of the last user message that has any
	Tools       []string     // the names of the declared tools
	ToolResults []ToolResult // those of the whole conversation, oldest first
	MaxTokens   int          // the output limit, or zero
	Thinking    bool         // the model is to reason
	Signatures  int          // how many signatures came back intact
	Uploads     []Upload     // the files in its form
	Events      []string     // that the client of a realtime session has sent so far
	Refusal     string       // what is wrong with the request, if anything

	Status    int             // zero until the headers are sent
	Cancelled bool            // the client left before the end
	Done      <-chan struct{} // closed when the answer is complete or the client has left
}

// ToolResult is the outcome of a tool call, as a request reports it.
type ToolResult struct {
	ID      string // Gemini's may be empty
	Name    string
	Content string
}

// Server is an [http.Handler] that plays every provider. It is safe for concurrent use.
type Server struct {
	options     Options
	mux         *http.ServeMux
	accountKey  func() *rsa.PrivateKey // of the Vertex service account
	accessToken string                 // that the account is given

	mu        sync.Mutex
	script    []Reply
	respond   func(Call) Reply
	probe     func(Call) Reply
	calls     []*Call
	requests  []*Call
	responses []*storedResponse
	charges   []Charge
	holdings  []*holding
}

// New returns a Server that gives the default answer to every valid request.
func New(options Options) *Server {
	options.Keep = cmp.Or(options.Keep, 1000)
	if options.AWSKeys == nil {
		options.AWSKeys = map[string]AWSKey{AWSAccessKeyID: {Secret: AWSSecretAccessKey}}
	}
	s := &Server{
		options: options, mux: http.NewServeMux(),
		accountKey: sync.OnceValue(newAccountKey), accessToken: newID("ya29.simulated-", 40),
	}
	s.routeOpenAI()
	s.routeVendors()
	s.routeAnthropic()
	s.routeGemini()
	s.routeVertex()
	s.routeBedrock()
	s.routeBilling()
	s.route(compatible, "/", noSuchPath)
	return s
}

// ServeHTTP answers as the provider that the first segment of the path names.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Script queues replies. Each of the next inference calls that has a good key takes one.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Respond has f choose the reply to every inference call that finds the script empty. It may
// block, for instance on [Call.Done]. A nil f restores the default.
func (s *Server) Respond(f func(Call) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = f
}

// RespondToProbes is [Server.Respond] for the calls that cost nothing, such as model lists and
// token counts. Of its replies only the faults, delays, headers and raw bytes count.
func (s *Server) RespondToProbes(f func(Call) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.probe = f
}

// Calls returns the inference calls so far, oldest first, refused and unfinished ones too.
func (s *Server) Calls() []Call { return s.snapshot(&s.calls) }

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Call { return s.snapshot(&s.requests) }

func (s *Server) snapshot(list *[]*Call) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := make([]Call, len(*list))
	for i, c := range *list {
		calls[i] = *c
	}
	return calls
}

func (s *Server) remember(c *Call, inference bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = keepLast(append(s.requests, c), s.options.Keep)
	if inference {
		s.calls = keepLast(append(s.calls, c), s.options.Keep)
	}
}

func keepLast[T any](list []T, n int) []T {
	return slices.Delete(list, 0, max(0, len(list)-max(0, n)))
}

// locked runs f, which changes a call that others may be reading.
func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) replyTo(c *Call, inference bool) (reply Reply) {
	var (
		choose func(Call) Reply
		call   Call
	)
	s.locked(func() {
		switch call = *c; {
		case !inference:
			choose = s.probe
		case len(s.script) > 0:
			reply, s.script = s.script[0], s.script[1:]
		default:
			choose = s.respond
		}
	})
	if choose != nil {
		return choose(call)
	}
	return reply
}

func (s *Server) accepts(key string) bool {
	return key != "" && (len(s.options.Keys) == 0 || slices.Contains(s.options.Keys, key))
}
