package cache

import (
	"time"

	"github.com/weir-gateway/weir/internal/invalid"
)

const maxTTL = 365 * 24 * 60 * 60

// Settings say what a gateway caches, and for whom.
type Settings struct {
	CacheTTL      int64            `json:"cache_ttl,omitempty" doc:"Seconds for which an answer serves identical requests; 0, the default, is off."`
	CacheScope    string           `json:"cache_scope,omitempty" enum:"caller,gateway" doc:"Who shares cached answers; caller by default."`
	SemanticCache SemanticSettings `json:"semantic_cache,omitzero"`
}

// SemanticSettings say when an answer serves a question that is only similar.
type SemanticSettings struct {
	Enabled        bool     `json:"enabled,omitempty"`
	Threshold      *float64 `json:"threshold,omitempty" doc:"The least cosine similarity of a hit; 0.95 by default."`
	EmbeddingModel string   `json:"embedding_model,omitempty" doc:"Embeds the questions, through the gateway's own credentials."`
	TTL            *int64   `json:"ttl,omitempty" doc:"Seconds for which an answer is kept; 86400 by default."`
}

// Validate lists the mistakes in s.
func (s *Settings) Validate() (mistakes invalid.Fields) {
	mistakes.Range("cache_ttl", &s.CacheTTL, 0, maxTTL)
	invalid.OneOf(&mistakes, "cache_scope", s.CacheScope, "caller", "gateway")
	mistakes.Nest("semantic_cache", s.SemanticCache.validate())
	return mistakes
}

func (s *SemanticSettings) validate() (mistakes invalid.Fields) {
	mistakes.Check(0 < s.MinSimilarity() && s.MinSimilarity() <= 1, "threshold", "must be above 0 and at most 1")
	mistakes.Check(!s.Enabled || s.EmbeddingModel != "", "embedding_model", "is required when the semantic cache is enabled")
	mistakes.Range("ttl", s.TTL, 1, maxTTL)
	return mistakes
}

// CacheLifetime is how long an answer serves identical requests. Zero is off.
func (s *Settings) CacheLifetime() time.Duration { return time.Duration(s.CacheTTL) * time.Second }

// SharesCache reports whether the gateway's callers may receive each other's answers.
func (s *Settings) SharesCache() bool { return s.CacheScope == "gateway" }

// MinSimilarity is the threshold of a hit.
func (s *SemanticSettings) MinSimilarity() float64 { return invalid.OrDefault(s.Threshold, 0.95) }

// Lifetime is how long an answer serves similar questions.
func (s *SemanticSettings) Lifetime() time.Duration {
	return time.Duration(invalid.OrDefault(s.TTL, 86_400)) * time.Second
}
