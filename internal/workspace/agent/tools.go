package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/mcpclient"
	"github.com/weir-gateway/weir/internal/workspace/webpage"
	"github.com/weir-gateway/weir/internal/workspace/websearch"
)

// The names of Weir's own tools, for models and in allow-lists.
const (
	searchTool = "web_search"
	fetchTool  = "fetch_page"
)

const (
	maxTools    = 128 // which is all that OpenAI takes
	maxToolName = 64
	maxResult   = 32 << 10
	maxSnippet  = 1 << 10
	maxProblem  = 500
)

// A tool is one that a run carries out itself.
type tool struct {
	workspace.Tool
	// keptBy reports whether the agent, as it is now, still has the tool on the same terms.
	keptBy func(*Agent) bool
	// needsApproval and call get the arguments as they are to leave Weir.
	needsApproval func(arguments []byte) bool
	call          func(ctx context.Context, arguments []byte) (output, error)
}

// An output is what a tool has returned.
type output struct {
	text    string
	sources []workspace.Passage
}

func always(answer bool) func([]byte) bool { return func([]byte) bool { return answer } }

// equip gives the run those of the agent's tools that the allow-lists permit.
func (r *run) equip(ctx context.Context) error {
	lists, err := r.ws.AllowLists(ctx, r.as)
	if err != nil {
		return err
	}
	allowed := func(name string) bool { return lists.Tools([]string{name}) == nil }
	if r.searchesWith(r.agent) && allowed(searchTool) {
		engine, err := r.Search.Engine(ctx, r.ws.DB.Tenant(r.as.TenantID, ""), r.as.TenantID)
		if errors.Is(err, websearch.ErrNoEngine) {
			return &dialect.Error{Status: http.StatusBadRequest, Code: dialect.CodeNoSearch, Message: "No search engine is set up. An administrator can add SearXNG or Brave."}
		} else if err != nil {
			return err
		}
		r.tools = append(r.tools, r.searching(engine))
	}
	if r.agent.FetchPages {
		r.tools = append(r.tools, r.fetching())
	}
	if err := r.connect(ctx); err != nil {
		return err
	}
	r.tools = slices.DeleteFunc(r.tools, func(t tool) bool { return !allowed(t.Name) })
	if len(r.tools) > maxTools {
		return dialect.Invalid("", "The agent has %d tools, and a model takes at most %d. Choose among those of its servers.", len(r.tools), maxTools)
	}
	for _, t := range r.tools {
		if slices.Contains(r.callersTools, t.Name) {
			return dialect.Invalid("tools", "The tool %q has the name of one that Weir runs for this request.", t.Name)
		}
		r.request.Tools = append(r.request.Tools, t.Tool)
	}
	return nil
}

// connect adds the tools of the agent's servers. One that is away fails the run, since an answer without
// its tools would look like one with them.
func (r *run) connect(ctx context.Context) error {
	servers := r.agent.Servers
	r.sessions = make([]*mcpclient.Session, len(servers))
	errs := make([]error, len(servers))
	var wg sync.WaitGroup
	for i, v := range servers {
		target, mistakes := r.resolve(r.agent, v)
		if errs[i] = mistakes.Err(); errs[i] == nil {
			wg.Go(func() { r.sessions[i], errs[i] = mcpclient.Connect(ctx, target) })
		}
	}
	wg.Wait()
	for i, v := range servers {
		if errs[i] != nil {
			message := fmt.Sprintf("The agent's MCP server %q cannot be used: %s", v.Name, clip(errs[i].Error(), maxProblem))
			return &dialect.Error{Status: http.StatusBadGateway, Code: "tool_unavailable", Message: message}
		}
		for _, t := range r.sessions[i].Tools {
			if name := toolName(v.Name, t.Name); v.offers(t.Name) && r.tool(name) == nil {
				r.tools = append(r.tools, remote(v, r.sessions[i], name, t))
			}
		}
	}
	return nil
}

func (r *run) disconnect() {
	for _, session := range r.sessions {
		if session != nil {
			session.Close()
		}
	}
}

func (r *run) tool(name string) *tool {
	if i := slices.IndexFunc(r.tools, func(t tool) bool { return t.Name == name }); i >= 0 {
		return &r.tools[i]
	}
	return nil
}

var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// toolName returns a name that every provider takes. One that had to change ends in a hash, which keeps it apart.
func toolName(server, tool string) string {
	name := server + "__" + tool
	legal := notInToolName.ReplaceAllString(name, "_")
	if legal == name && len(name) <= maxToolName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", maxToolName-9, legal, sum[:4])
}

func remote(v Server, session *mcpclient.Session, name string, t mcpclient.Tool) tool {
	return tool{
		Tool: workspace.Tool{Name: name, Description: t.Description, Parameters: t.Schema}, needsApproval: always(!v.trusts(t.Name)),
		keptBy: func(a *Agent) bool {
			return slices.ContainsFunc(a.Servers, func(now Server) bool {
				return now.lock() == v.lock() && now.offers(t.Name) && (now.trusts(t.Name) || !v.trusts(t.Name))
			})
		},
		call: func(ctx context.Context, arguments []byte) (output, error) {
			text, err := session.Call(ctx, t.Name, arguments)
			if kept := clip(text, maxResult); len(kept) < len(text) {
				text = kept + "\n(The rest was cut off.)"
			}
			return output{text: text}, err
		},
	}
}

func (r *run) searchesWith(a *Agent) bool { return a.WebSearch || r.searches }

func (r *run) searching(engine *websearch.Engine) tool {
	return tool{
		Tool: workspace.Tool{
			Name: searchTool, Description: "Searches the web, and returns the best pages with an extract of each. Use it for what is recent or what you are unsure of.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string","description":"A few keywords."}},"required":["query"]}`),
		},
		keptBy: r.searchesWith, needsApproval: always(false),
		call: func(ctx context.Context, arguments []byte) (out output, _ error) {
			var in struct{ Query string }
			if json.Unmarshal(arguments, &in) != nil || strings.TrimSpace(in.Query) == "" || len(in.Query) > 400 {
				return out, errors.New("query must be a text of at most 400 bytes")
			}
			results, err := engine.Search(ctx, in.Query)
			for _, found := range results {
				out.sources = append(out.sources, workspace.Passage{URL: found.URL, Title: clip(found.Title, maxProblem), Text: clip(found.Snippet, maxSnippet)})
			}
			return out, err
		},
	}
}

func (r *run) fetching() tool {
	type input struct {
		URL   string
		Start int
	}
	return tool{
		Tool: workspace.Tool{
			Name: fetchTool, Description: "Reads the text of a web page. Prefer addresses that the user or another tool has given, exactly as given.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"url":{"type":"string"},` +
				`"start":{"type":"integer","description":"Where to go on in a long page."}},"required":["url"]}`),
		},
		keptBy: func(a *Agent) bool { return a.FetchPages },
		// An address that the model has put together can carry the conversation away, if a page has told it to.
		needsApproval: func(arguments []byte) bool {
			var in input
			return json.Unmarshal(arguments, &in) == nil && !r.wasGiven(in.URL)
		},
		call: func(ctx context.Context, arguments []byte) (out output, _ error) {
			var in input
			if json.Unmarshal(arguments, &in) != nil {
				return out, errors.New("url must be a text, and start a whole number")
			}
			page, err := webpage.Fetch(ctx, r.outside, in.URL)
			if err != nil {
				return out, err
			}
			start := min(max(in.Start, 0), len(page.Text))
			text := clip(page.Text[start:], maxResult)
			if end := start + len(text); end < len(page.Text) {
				out.text = fmt.Sprintf("The page goes on at start %d.", end)
			} else if page.Partial {
				out.text = "The rest of the page is beyond what can be read."
			}
			out.sources = []workspace.Passage{{URL: page.URL, Title: cmp.Or(clip(page.Title, maxProblem), page.URL), Text: strings.ToValidUTF8(text, "")}}
			return out, nil
		},
	}
}

// aroundAddress is the spaces, the quotation marks of any language, and Markdown's marks for code and emphasis.
const aroundAddress = `\s\p{Z}"'\p{Pi}\p{Pf}„‚「」*` + "`"

// wasGiven reports whether someone other than the model has written an address.
func (r *run) wasGiven(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "#")
	rest = strings.TrimSuffix(rest, "/")
	// It must start where an address does, or evil.example/… would pass within good.example/?from=evil.example/….
	whole, err := regexp.Compile(`(^|[(<\[` + aroundAddress + `])(https?://)?` + regexp.QuoteMeta(rest) + `/?[.,;:!?]?([)>\]#` + aroundAddress + `]|$)`)
	echoed := slices.ContainsFunc(r.sent, func(arguments string) bool { return strings.Contains(arguments, rest) })
	return err == nil && !echoed && slices.ContainsFunc(r.given, whole.MatchString)
}

// clip returns at most limit bytes of text. It ends with a line or else a word where it can, since half a name
// or number might not be recognised as one.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for _, separator := range []string{"\n", ". ", " "} {
		if i := strings.LastIndex(text[:limit], separator); i > limit/2 {
			return text[:i+1]
		}
	}
	return strings.ToValidUTF8(text[:limit], "")
}
