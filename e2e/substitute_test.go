package e2e

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir-gateway/weir/e2e/rig"
)

func TestAModelThatWeirChoseGetsOnlySettingsThatItTakes(t *testing.T) {
	t.Parallel()
	const (
		hello     = `"messages":[{"role":"user","content":"Hi"}]`
		messages  = "/compat/messages"
		responses = "/compat/responses"
		settings  = `{max_tokens,max_completion_tokens,max_output_tokens,temperature,random_seed,reasoning_effort,reasoning,include,thinking,output_config,novel}`
	)
	cases := []struct{ path, to, body, sent, dropped string }{
		{chatPath, "openai/gpt-5", `"max_tokens":50,"temperature":0.2,` + hello, `{"max_completion_tokens":50}`, `["temperature"]`},
		{chatPath, "azure/gpt-5", `"reasoning_effort":"none","temperature":0,` + hello, `{"reasoning_effort":"minimal"}`, `["reasoning effort none","temperature"]`},
		{chatPath, "openai/gpt-5.6-sol", `"tools":[{"type":"function","function":{"name":"now"}}],` + hello, `{"reasoning_effort":"none"}`, `["reasoning beside tools"]`},
		{chatPath, "openai/gpt-5.4", `"temperature":0.2,` + hello, `{"temperature":0.2}`, ""},
		{
			chatPath, "openai/gpt-4o-mini", `"reasoning_effort":"low","max_completion_tokens":90000,"temperature":1,` + hello,
			`{"max_completion_tokens":16384,"temperature":1}`, `["output limit above the model's","reasoning effort low"]`,
		},
		{
			chatPath, "mistral/mistral-small-latest", `"messages":[{"role":"developer","content":"Be brief"},{"role":"user","content":"Hi"}],"max_completion_tokens":50,"user":"u","seed":7,"store":false`,
			`{"max_tokens":50,"random_seed":7}`, `["user","store"]`,
		},
		{chatPath, "custom/gpt-5", `"max_tokens":50,"temperature":0.2,"novel":1,` + hello, `{"max_tokens":50,"temperature":0.2,"novel":1}`, ""},
		{responses, "openai/gpt-5", `"input":"Hi","temperature":0.2,"reasoning":{"effort":"xhigh"}`, `{"reasoning":{"effort":"high"}}`, `["reasoning effort xhigh","temperature"]`},
		{responses, "azure/gpt-5-prod", `"input":"Hi","reasoning":{"effort":"low"}`, `{"reasoning":{"effort":"low"}}`, ""},
		{responses, "azure/gpt-5-chatbot", `"input":"Hi","reasoning":{"effort":"low"}`, `{"reasoning":{"effort":"low"}}`, ""},
		{responses, "openai/gpt-5.2-pro", `"input":"Hi","reasoning":{"effort":"medium"}`, `{"reasoning":{"effort":"medium"}}`, ""},
		{responses, "openai/gpt-5.1-codex-max", `"input":"Hi","reasoning":{"effort":"xhigh"}`, `{"reasoning":{"effort":"xhigh"}}`, ""},
		{responses, "openai/gpt-4.1", `"input":"Hi","reasoning":{"effort":"low"},"include":["reasoning.encrypted_content"]`, `{"include":[]}`, `["reasoning"]`},
		{messages, "anthropic/claude-opus-4-7", `"max_tokens":50,"temperature":0.2,` + hello, `{"max_tokens":50}`, `["temperature"]`},
		{
			messages, "anthropic/claude-opus-4-5", `"max_tokens":50,"output_config":{"effort":"max"},` + hello,
			`{"max_tokens":50,"output_config":{"effort":"high"}}`, `["reasoning effort max"]`,
		},
		{messages, "anthropic/claude-haiku-4-5", `"max_tokens":50,"temperature":0.2,"top_p":0.5,` + hello, `{"max_tokens":50,"temperature":0.2}`, `["top_p"]`},
		{
			messages, "anthropic/claude-opus-4-7", `"max_tokens":4000,"thinking":{"type":"enabled","budget_tokens":2000},` + hello,
			`{"max_tokens":4000,"thinking":{"type":"adaptive","display":"summarized"}}`, `["budget_tokens"]`,
		},
		{
			messages, "anthropic/claude-haiku-4-5", `"max_tokens":128000,"thinking":{"type":"adaptive"},"output_config":{"effort":"xhigh"},` + hello,
			`{"max_tokens":64000,"output_config":{}}`, `["output limit above the model's","effort","reasoning"]`,
		},
		{
			messages, "anthropic/claude-haiku-4-5", `"max_tokens":128000,"thinking":{"type":"enabled","budget_tokens":100000},` + hello,
			`{"max_tokens":64000,"thinking":{"type":"enabled","budget_tokens":32000}}`, `["output limit above the model's"]`,
		},
	}
	var config rig.Config
	for _, provider := range []string{"openai", "azure", "anthropic", "mistral", "custom"} {
		config.Credentials += rig.Credential(provider, "")
	}
	for _, c := range cases {
		config.Rules += `{conditions: [{field: "meta:to", op: eq, value: ` + c.to + `}], actions: {model: ` + c.to + `}},`
	}
	w := config.Run(t)
	for i, c := range cases {
		r := w.Post(c.path, `{"model":"other",`+c.body+`}`, "x-aig-meta-to", c.to).Expect(200)
		w.Entry(r.Header).Has("dropped", c.dropped)
		if sent := gjson.GetBytes(w.Sim.Calls()[i].Body, settings).Raw; sent != c.sent {
			t.Errorf("%s got %s, want %s", c.to, sent, c.sent)
		}
	}

	// A caller who names the model is told by the provider what is wrong.
	for _, model := range []string{"gpt-5", "openai/gpt-5"} {
		w.Chat(model).Refused(400, "invalid_request", "max_completion_tokens")
	}
}
