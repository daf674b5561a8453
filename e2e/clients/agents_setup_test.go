package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/sim"
)

// An agent is a coding agent from npm, set up as docs/clients.md says.
type agent struct {
	name   string
	script string
	read   sim.ToolCall // how a model has it read the file forecast.txt
	setUp  func(url, model string) setup
}

// A setup is what an agent is started with. Files are named from the home directory.
type setup struct {
	env, args []string
	files     map[string]string
}

var (
	claudeCode = agent{
		name: "claude code", script: "@anthropic-ai/claude-code/cli-wrapper.cjs",
		read: sim.ToolCall{Name: "Read", Arguments: `{"file_path":"forecast.txt"}`},
		setUp: func(url, _ string) setup {
			return setup{
				env:  []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_AUTH_TOKEN=" + rig.Token, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
				args: []string{"--print", question},
			}
		},
	}
	codex = agent{
		name: "codex", script: "@openai/codex/bin/codex.js",
		read: sim.ToolCall{Name: "exec_command", Arguments: `{"cmd":"cat forecast.txt","login":false}`},
		setUp: func(url, _ string) setup {
			return setup{
				env:   []string{"WEIR_TOKEN=" + rig.Token},
				args:  []string{"exec", "--skip-git-repo-check", question},
				files: map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url)},
			}
		},
	}
	geminiCLI = agent{
		name: "gemini cli", script: "@google/gemini-cli/bundle/gemini.js",
		read: sim.ToolCall{Name: "read_file", Arguments: `{"file_path":"forecast.txt"}`},
		setUp: func(url, model string) setup {
			return setup{
				env:   []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + rig.Token, "GEMINI_CLI_NO_RELAUNCH=1"},
				args:  []string{"--skip-trust", "--prompt", question},
				files: map[string]string{".gemini/settings.json": fmt.Sprintf(geminiSettings, model)},
			}
		},
	}
)

const codexConfig = `model_provider = "weir"
model_reasoning_effort = "high"
analytics.enabled = false

[model_providers.weir]
name = "Weir"
base_url = %q
env_key = "WEIR_TOKEN"
`

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "modelConfigs": {"customOverrides": [
    {"match": {"model": %q}, "modelConfig": {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": "HIGH"}}}}
  ]}
}`

// run gives the agent its task, in a new home that holds a project of one file. Without a model it
// uses its own default.
func (a agent) run(t *testing.T, w *rig.Weir, model string, args ...string) outcome {
	t.Helper()
	requireOnlyLoopback(t)
	if model != "" {
		args = append(args, "--model", model)
	}
	home, s := t.TempDir(), a.setUp(compat(w), model)
	for name, content := range s.files {
		writeFile(t, filepath.Join(home, name), content)
	}
	project := filepath.Join(home, "project")
	writeFile(t, filepath.Join(project, "forecast.txt"), forecast)
	env := append([]string{"HOME=" + home, "TMPDIR=" + t.TempDir(), "PATH=/usr/bin:/bin"}, s.env...)
	return runNode(t, project, env, filepath.Join("agents", "node_modules", a.script), slices.Concat(s.args, args)...)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
