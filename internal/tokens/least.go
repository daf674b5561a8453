package tokens

import "github.com/weir-gateway/weir/internal/jsondoc"

// AtLeast returns a lower bound on the tokens that body puts into the model's context. It is 0 if
// the request asks the provider to shorten a context that does not fit.
//
// It does only the work needed to compare the prompt with limit: it may return 0 for one that is
// clearly shorter, and stops counting soon after passing limit.
func AtLeast(model string, body jsondoc.Value, limit int64) int64 {
	if int64(len(body.Raw()))/2 < limit { // ordinary text takes two bytes or more for a token
		return 0
	}
	texts, count := sureTexts(body), fewestTokens
	if len(texts) == 0 {
		return 0
	}
	if vocabulary := familyOf(model).vocabulary; vocabulary != nil {
		count = vocabulary.tokenizer().atLeast
	}
	// Counting is slow, so it is done only where the outcome is in doubt.
	switch guess := guess(texts, count); {
	case guess < limit*3/4:
		return 0
	case guess > 2*farBeyond*limit:
		if n := countUpTo(farBeyond*(limit+1), texts, fewestTokens) / farBeyond; n > limit {
			return n
		}
	}
	return countUpTo(limit, texts, count)
}

// farBeyond is a factor by which fewestTokens overstates no text for OpenAI's vocabularies.
const farBeyond = 4

// countUpTo adds up the pieces of texts until the sum passes limit.
func countUpTo(limit int64, texts [][]byte, count func(piece []byte) int64) (total int64) {
	for _, text := range texts {
		n := int64(-1) // its last token may merge with what follows
		for piece, whole := range pieces(text) {
			if n += count(piece); !whole {
				n -= seam
			}
			if total+n > limit {
				break
			}
		}
		if total += max(n, 0); total > limit {
			break
		}
	}
	return total
}

// guess estimates the tokens of texts from short samples, evenly spread.
func guess(texts [][]byte, count func(piece []byte) int64) int64 {
	const samples, sampleSize = 32, 192
	var size, sampled, tokens int64
	for _, text := range texts {
		size += int64(len(text))
	}
	at, step := 0, max(sampleSize, int(size/samples))
	for _, text := range texts {
		for ; at < len(text); at += step {
			sample := text[at:min(at+sampleSize, len(text))]
			sampled, tokens = sampled+int64(len(sample)), tokens+count(sample)
		}
		at -= len(text)
	}
	return size * tokens / sampled
}
