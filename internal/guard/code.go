package guard

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/weir-gateway/weir/internal/invalid"
)

// codeSigns holds the lines that are code by themselves, and those that are when several come together.
var codeSigns = sync.OnceValues(func() (certain, likely *regexp.Regexp) {
	certain = regexp.MustCompile("^(?:```|~~~)" + `[a-zA-Z]|^#!/|^#include\s*[<"]|<\?php|<script[\s>]` +
		`|\bdef \w+\(.*\).*:|\b(?:func|function|fn) (?:\(.*\) )?\w*\(.*\).*\{|\bpublic (?:static|class|void) \w+.*[{(]` +
		`|^from [\w.]+ import [\w*]|^import .* from ['"]|\b(?:const|let|var) \w+ = .*[;{]|\b(?:console\.log|System\.out\.println|fmt\.Print\w*)\(` +
		`|\bSELECT .+ FROM \w|\bINSERT INTO \w|\bUPDATE \w+ SET \w|\bDELETE FROM \w|\b(?:CREATE|DROP|ALTER) TABLE \w`)
	likely = regexp.MustCompile("^(?:```|~~~)" + `$|[)\]\w] ?\{$|^\}[);,]*$|[)\]]; ?$|^[\w.\[\]]+ (?::=|[-+]?=) \S|^[\w.]+\(.*\);?$|^(?:import|package) [\w."/]+;?$` +
		`|^(?:if|elif|for|while|class|with) .*[\])=_.].*:$|^for \w+ in \w+:$|^return(?: \S+)?;?$|^</?[a-z]\w*(?: [^>]*)?>|^(?:\$|sudo) [a-z]`)
	return certain, likely
})

// plainFence opens a fenced block that says that it holds no code.
var plainFence = regexp.MustCompile("^(?:```|~~~)(?i:text|txt|plain|plaintext|markdown|md)$")

func codeRules(*Guardrail, *invalid.Fields) []*rule {
	return []*rule{{find: findCode, judges: true, reads: said}}
}

func findCode(text []byte) []span {
	const enough, nearby = 2, 4 // likely lines, and how far apart they may be
	certain, likely := codeSigns()
	count, since := 0, 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if since++; since > nearby {
			count = 0
		}
		if likely.Match(line) {
			count, since = count+1, 0
		}
		if count >= enough || certain.Match(line) && !plainFence.Match(line) {
			return verdictOn(text, "code")
		}
	}
	return nil
}
