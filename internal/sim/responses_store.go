package sim

import (
	"cmp"
	"slices"
)

// A storedResponse is one that can be read, deleted and continued. It never changes.
type storedResponse struct {
	id     string
	owner  string
	object obj
	input  []obj
	output []obj
	open   []ToolCall
	tokens int
}

var createResponse = endpoint{inference: true, read: readResponse, whole: response, stream: responseStream}

func (s *Server) routeResponses(f *family, base string) {
	base += "/responses"
	s.route(f, "POST "+base, createResponse)
	s.route(f, "POST "+base+"/input_tokens", endpoint{read: readInputToCount, whole: func(x *exchange) any {
		return obj{"object": "response.input_tokens", "input_tokens": x.answer.usage.prompt()}
	}})
	s.route(f, "GET "+base+"/{id}", endpoint{read: findResponse, whole: func(x *exchange) any { return x.stored.object }})
	s.route(f, "GET "+base+"/{id}/input_items", endpoint{read: findResponse, whole: storedInput})
	s.route(f, "DELETE "+base+"/{id}", endpoint{read: findResponse, whole: deleteResponse})
}

func (x *exchange) store(object obj, output []obj) {
	r := &storedResponse{
		id: object["id"].(string), owner: x.account(), object: object, output: output,
		open: x.answer.calls, tokens: x.answer.usage.total(),
	}
	for _, item := range inputItems(x.body.get("input")) {
		kind := itemType(item)
		full := merged(obj{"type": kind, "id": newID(cmp.Or(itemPrefixes[kind], "item")+"_", 48)}, item.object())
		if content := item.get("content"); content.isString() {
			full["content"] = []obj{{"type": "input_text", "text": content.value}}
		}
		r.input = append(r.input, full)
	}
	s := x.server
	s.locked(func() { s.responses = keepLast(append(s.responses, r), s.options.Keep) })
}

// ownResponses returns the stored responses of the caller's account.
func (x *exchange) ownResponses() (own []*storedResponse) {
	x.server.locked(func() { own = slices.Clone(x.server.responses) })
	account := x.account()
	return slices.DeleteFunc(own, func(r *storedResponse) bool { return r.owner != account })
}

func (x *exchange) ownResponse(id string) *storedResponse {
	for _, r := range x.ownResponses() {
		if r.id == id {
			return r
		}
	}
	return nil
}

// resume takes up a previous response, and reports whether all that came before is known.
func (x *exchange) resume(id node) bool {
	if !id.exists() {
		return true
	}
	r := x.ownResponse(id.str())
	if r != nil {
		x.prompt.open, x.prompt.tokens = slices.Clone(r.open), x.prompt.tokens+r.tokens
	} else if !x.server.options.ForeignSignatures {
		id.refuseAs("previous_response_not_found", "Previous response with id '%s' not found.", id.str())
	}
	return r != nil
}

// storedItem returns the output item that a reference names.
func (x *exchange) storedItem(reference node) node {
	id := reference.need("id").str()
	for _, r := range x.ownResponses() {
		for _, item := range r.output {
			if item["id"] == id {
				return node{parse(encode(item)).value, reference.path, reference.doc}
			}
		}
	}
	if !x.server.options.ForeignSignatures {
		reference.notFound("Item with id '%s' not found. Items are not persisted when `store` is set to false.", id)
	}
	return reference
}

func findResponse(x *exchange) {
	id := x.r.PathValue("id")
	if x.stored = x.ownResponse(id); x.stored == nil {
		x.body.get("response_id").notFound("Response with id '%s' not found.", id)
	}
}

func storedInput(x *exchange) any {
	items := append([]obj{}, x.stored.input...)
	if x.r.URL.Query().Get("order") != "asc" {
		slices.Reverse(items)
	}
	list := obj{"object": "list", "data": items, "has_more": false, "first_id": nil, "last_id": nil}
	if len(items) > 0 {
		list["first_id"], list["last_id"] = items[0]["id"], items[len(items)-1]["id"]
	}
	return list
}

func deleteResponse(x *exchange) any {
	s := x.server
	s.locked(func() {
		s.responses = slices.DeleteFunc(s.responses, func(r *storedResponse) bool { return r == x.stored })
	})
	return obj{"id": x.stored.id, "object": "response.deleted", "deleted": true}
}
