package responses

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
	"github.com/weir-gateway/weir/internal/jsondoc"
)

// Unless store is false, clients such as the Vercel AI SDK send back an answer's items by id alone.
// So a translated answer leaves one note of all its items, and each item's id says where in which
// note it lies: msg_weir<stem>_<index>.
const (
	idMark     = "_weir"
	notePrefix = "items:"
)

func isOurs(id jsondoc.Value) bool {
	i := slices.Index(id.Text(), '_')
	return i >= 0 && strings.HasPrefix(string(id.Text()[i:]), idMark)
}

func isReference(item jsondoc.Value) bool {
	kind := item.Get("type")
	return kind.Is("item_reference") || !kind.Present() && !item.Get("role").Present() && item.Get("id").Present()
}

// locate returns the note that holds one of Weir's items, and its place there.
func locate(id string) (key string, index int) {
	_, rest, _ := strings.Cut(id, idMark)
	stem, number, _ := strings.Cut(rest, "_")
	index, _ = strconv.Atoi(number) // a made-up id finds the first item, or none
	return notePrefix + stem, index
}

// Notes keeps the answer's items, if the caller may refer to them.
func (r *renderer) Notes() []dialect.Note {
	if !r.stored || !r.a.HasContent() {
		return nil
	}
	var w jsondoc.Writer
	r.writeOutput(&w)
	return []dialect.Note{{Key: notePrefix + r.ownStem(), Data: w.Buf, Content: true}}
}

// storedItems are the items of earlier translated answers, by the key of their note.
type storedItems map[string][]jsondoc.Value

// recallItems fetches, in one look-up, the items of Weir's that input refers to.
func recallItems(input jsondoc.Value, t *dialect.Target) (storedItems, error) {
	var keys []string
	for item := range input.Items() {
		if id := item.Get("id"); isOurs(id) && isReference(item) {
			key, _ := locate(id.Str())
			keys = append(keys, key)
		}
	}
	notes, err := t.Notes(keys)
	if len(notes) == 0 {
		return nil, err
	}
	stored := make(storedItems, len(notes))
	for key, note := range notes {
		items, _ := jsondoc.Parse(note) // an unreadable note holds no items
		stored[key] = slices.Collect(items.Items())
	}
	return stored, nil
}

// take gives out each item once, or a small request could grow without bound.
func (s storedItems) take(id jsondoc.Value) (item jsondoc.Value, err error) {
	key, i := locate(id.Str())
	if i < 0 || i >= len(s[key]) {
		return item, dialect.Invalid("input", `item_reference %.80q is unknown or has expired; %s`, id.Str(), remedy)
	}
	if item, s[key][i] = s[key][i], item; !item.Present() {
		return item, dialect.Invalid("input", `item_reference %.80q repeats an earlier one`, id.Str())
	}
	return item, nil
}

const remedy = `send the whole conversation in "input", with "store": false`

func errNoConversations(field string) error {
	return dialect.Unsupported(field, "it names history that only OpenAI's Responses API keeps; %s", remedy)
}
