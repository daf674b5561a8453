package dialect

import (
	"slices"
	"strings"

	"github.com/weir-gateway/weir/internal/jsondoc"
)

// A Tool is one that the caller runs.
type Tool struct {
	Name, Namespace string
	Description     jsondoc.Text
	Schema          jsondoc.Value // may be missing
	Strict          bool
	Custom          bool // it takes free text
	Builtin         bool // the caller's dialect has an item of its own for calls to it
	Cache           CacheMark
}

// ToolMode says whether the model may call tools.
type ToolMode uint8

// The modes.
const (
	MayCall ToolMode = iota
	MustCall
	MustSearch
	MustNotCall
)

// ToolUse is the caller's say in which tools are called.
type ToolUse struct {
	Mode ToolMode
	// Only names the tools that may be called. A provider's codec sees at most one, with MustCall:
	// any other choice has been made by leaving tools out.
	Only   []string
	Serial bool // at most one call in a turn
}

// Search is a web search that the provider runs.
type Search struct {
	MaxUses                    int64
	Allowed, Blocked, Location jsondoc.Value
	Incidental                 bool // the client offers it with every request, and does without
}

// WriteLocation writes the member user_location, which Anthropic and Responses have alike.
func (s *Search) WriteLocation(w *jsondoc.Writer) {
	if s.Location.Zero() {
		return
	}
	w.Key("user_location").Object().Literal(`"type":"approximate"`)
	for _, key := range []string{"city", "region", "country", "timezone"} {
		w.Copy(key, s.Location.Get(key))
	}
	w.EndObject()
}

// CannotSearch refuses the search, or drops it if it is incidental.
func (p *Prompt) CannotSearch(why string) {
	if p.Search != nil && p.Search.Incidental && p.ToolUse.Mode != MustSearch {
		p.Dropped.Add("web_search")
	} else if p.Search != nil {
		p.Refuse("web_search", why)
	}
	p.Search = nil
}

// Offer withdraws a declared tool, or offers it again.
func (p *Prompt) Offer(name string, offered bool) {
	if p.withdrawn == nil {
		p.withdrawn = map[string]bool{}
	}
	p.withdrawn[name] = !offered
}

// narrowTools settles the choice of tools, while they still have the caller's names.
func (p *Prompt) narrowTools() {
	use := &p.ToolUse
	if len(p.withdrawn) > 0 {
		p.Tools = slices.DeleteFunc(p.Tools, func(t Tool) bool { return p.withdrawn[t.Name] })
	}
	if len(use.Only) > 0 {
		allowed := p.allowedTools()
		if len(use.Only) > 1 || use.Mode != MustCall {
			p.Tools, p.Search, use.Only = allowed, nil, nil
		}
	}
	switch {
	case use.Mode == MustNotCall, len(use.Only) > 0:
		p.Search = nil
	case use.Mode == MustCall && len(p.Tools) == 0 && p.Search != nil:
		use.Mode = MustSearch
	case use.Mode == MustCall && len(p.Tools) == 0, use.Mode == MustSearch && p.Search == nil:
		p.Abort(Invalid("tool_choice", "the tool choice demands a tool that is not declared"))
	}
}

func (p *Prompt) allowedTools() (allowed []Tool) {
	found := make(map[string]bool, len(p.ToolUse.Only))
	for _, name := range p.ToolUse.Only {
		found[name] = false
	}
	for _, tool := range p.Tools {
		if _, ok := found[tool.Name]; ok {
			allowed, found[tool.Name] = append(allowed, tool), true
		}
	}
	if i := slices.IndexFunc(p.ToolUse.Only, func(name string) bool { return !found[name] }); i >= 0 {
		p.Abort(Invalid("tool_choice", "the tool choice names %.80q, which is not among the tools", p.ToolUse.Only[i]))
	}
	return allowed
}

// toolName is a tool as the caller knows it.
type toolName struct{ namespace, name string }

// alias is what to undo in a call to a tool that the provider knows by another name or form.
type alias struct {
	toolName
	custom, builtin bool
}

// aliases maps the provider's names for tools to the caller's, where they differ.
type aliases map[string]alias

const longestToolName = 64

// legalName returns a name that every provider takes. One that has to change gets a digest of the
// original, so that two never meet.
func (n toolName) legalName() string {
	name := n.name
	if n.namespace != "" && n.namespace != "functions" { // the latter is OpenAI's default
		name = strings.TrimRight(n.namespace, "_") + "__" + name
	}
	if name != "" && len(name) <= longestToolName && plain(name) && name[0] != '-' && name[0]-'0' >= 10 {
		return name
	}
	return n.digested(name)
}

func (n toolName) digested(name string) string {
	const digest = 10
	legal := []byte(name)
	if name == "" || (name[0]|0x20)-'a' >= 26 {
		legal = append([]byte("t"), name...)
	}
	legal = legal[:min(len(legal), longestToolName-digest-1)]
	for i, c := range legal {
		if !plainByte(c) {
			legal[i] = '_'
		}
	}
	return string(legal) + "_" + MakeID(n.namespace+"\x00"+n.name, 0)[:digest]
}

// freeText is the schema of the function that stands for a tool that takes free text.
var freeText, _ = jsondoc.Parse([]byte(
	`{"type":"object","properties":{"input":{"type":"string","description":"The tool's whole input, as plain text."}},` +
		`"required":["input"],"additionalProperties":false}`))

// renameTools makes every tool a function with a legal name of its own, in the history too.
func (p *Prompt) renameTools() (back aliases) {
	if len(p.Tools) > 0 {
		back = p.renameDeclared()
	}
	renamed := make(map[toolName]string, len(back))
	for name, a := range back {
		renamed[a.toolName] = name
	}
	rename := func(n toolName) string {
		if name, ok := renamed[n]; ok {
			return name
		}
		return n.legalName()
	}
	for _, part := range p.Parts {
		if part.Kind != ToolCall {
			continue
		}
		if part.Name = rename(toolName{part.Namespace, part.Name}); part.Custom {
			var w jsondoc.Writer
			part.Object = w.Object().Key("input").Text(part.Text).EndObject().Buf
		}
	}
	return back
}

// renameDeclared keeps the first declaration of each tool. The earlier of two that would share a
// name keeps it, so that declaring a further tool renames none.
func (p *Prompt) renameDeclared() (back aliases) {
	taken, kept, forced := make(map[string]toolName, len(p.Tools)), p.Tools[:0], false
	for _, tool := range p.Tools {
		own := toolName{tool.Namespace, tool.Name}
		name := own.legalName()
		if holder, ok := taken[name]; ok && holder != own {
			name = own.digested(name)
		}
		if _, ok := taken[name]; ok {
			continue
		}
		if taken[name] = own; name != own.name || own.namespace != "" || tool.Custom || tool.Builtin {
			if back == nil {
				back = aliases{}
			}
			back[name] = alias{own, tool.Custom, tool.Builtin}
		}
		if only := p.ToolUse.Only; !forced && len(only) == 1 && only[0] == own.name {
			only[0], forced = name, true
		}
		if tool.Name = name; tool.Custom {
			tool.Schema = freeText
		}
		kept = append(kept, tool)
	}
	p.Tools = kept
	return back
}

// restore gives a whole call the name and form that the caller declared.
func (a alias) restore(b *Block) {
	b.Name, b.Namespace, b.Builtin = a.name, a.namespace, a.builtin
	if !a.custom || b.Custom {
		return
	}
	// A model that ignores the wrapping has written the free text itself. Half a wrapping is no input.
	arguments, _ := jsondoc.Parse(b.Text.AppendDecoded(nil))
	if b.Custom = true; b.Cut || arguments.Get("input").Kind() == jsondoc.String {
		b.Text = arguments.Get("input").Text()
	}
}
