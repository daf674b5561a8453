package media

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/dialect"
)

// WantsSubtitles reports whether a request for a transcript asks for it as SubRip or WebVTT.
func WantsSubtitles(r *dialect.Request) bool {
	format := r.Body.Get("response_format")
	return format.Is("srt") || format.Is("vtt")
}

// Subtitles are a transcript in SubRip or WebVTT, whose timings may stand in the middle of a phrase.
type Subtitles struct {
	source string
	text   string
	vtt    bool
	cues   []cue
}

// A cue has some words. Those before the first timing are a cue without times.
type cue struct {
	start, end string
	lines      []string
}

func (c *cue) text() string { return strings.Join(c.lines, " ") }

var (
	cueTiming = regexp.MustCompile(`^([\d:]{4,9}[.,]\d{3}) +--> +([\d:]{4,9}[.,]\d{3})$`)
	cueNumber = regexp.MustCompile(`^\d{1,5}$`)
)

// ReadSubtitles takes every line for words that is not plainly a header, a cue's number or a timing.
func ReadSubtitles(source string) *Subtitles {
	s, lines := &Subtitles{source: source}, strings.Split(source, "\n")
	var current cue
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch times := cueTiming.FindStringSubmatch(line); {
		case i == 0 && line == "WEBVTT":
			s.vtt = true
		case times != nil:
			s.add(current)
			current = cue{start: times[1], end: times[2]}
		case line == "", cueNumber.MatchString(line) && i+1 < len(lines) && cueTiming.MatchString(strings.TrimSpace(lines[i+1])):
		default:
			current.lines = append(current.lines, line)
		}
	}
	s.add(current)
	texts := make([]string, len(s.cues))
	for i := range s.cues {
		texts[i] = s.cues[i].text()
	}
	s.text = strings.Join(texts, " ")
	return s
}

func (s *Subtitles) add(c cue) {
	if c.lines != nil {
		s.cues = append(s.cues, c)
	}
}

// Text returns the words of all cues as one line.
func (s *Subtitles) Text() string { return s.text }

// With returns the subtitles with an edited Text. Neighbouring cues that have changed become one.
func (s *Subtitles) With(text string) string {
	if text == s.text {
		return s.source
	}
	var out strings.Builder
	if s.vtt {
		out.WriteString("WEBVTT\n\n")
	}
	for i, c := range align(s.cues, text) {
		if c.start != "" {
			if !s.vtt {
				out.WriteString(strconv.Itoa(i+1) + "\n")
			}
			out.WriteString(c.start + " --> " + c.end + "\n")
		}
		out.WriteString(strings.Join(c.lines, "\n") + "\n\n")
	}
	return out.String()
}

// align shares text out among cues. All words come from text, so a poor match can only shift their times.
func align(cues []cue, text string) (aligned []cue) {
	rest := " " + text + " "
	for len(cues) > 0 {
		changed, at := nextUnchanged(cues, rest)
		if words := strings.TrimSpace(rest[:at]); words != "" {
			aligned = append(aligned, cue{cues[0].start, cues[max(changed-1, 0)].end, []string{words}})
		}
		if changed == len(cues) {
			break
		}
		aligned = append(aligned, cues[changed])
		cues, rest = cues[changed+1:], rest[at+1+len(cues[changed].text()):]
	}
	return aligned
}

// nextUnchanged returns the first cue that stands in rest as it was, and where; or the ends of both.
func nextUnchanged(cues []cue, rest string) (index, at int) {
	for i := range cues {
		words := " " + cues[i].text() + " "
		switch last := i == len(cues)-1; {
		case last && strings.HasSuffix(rest, words):
			return i, len(rest) - len(words)
		case last:
		case strings.HasPrefix(rest, words):
			return i, 0
		case i > 0 && strings.Contains(rest, words):
			return i, strings.Index(rest, words)
		}
	}
	return len(cues), len(rest)
}
