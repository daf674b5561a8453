package cache

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func newCache(t testing.TB, maxBytes int64) *Cache {
	c := New(maxBytes)
	t.Cleanup(func() { c.entries.StopAllGoroutines() })
	return c
}

// inBubble runs test with a cache on a simulated clock.
func inBubble(t *testing.T, test func(*testing.T, *Cache)) {
	synctest.Test(t, func(t *testing.T) { test(t, newCache(t, 64<<20)) })
}

func get(t *testing.T, c *Cache, key Key) (*Answer, *Flight) {
	t.Helper()
	answer, flight, err := c.Get(t.Context(), key)
	if err != nil || (answer == nil) == (flight == nil) {
		t.Errorf("got answer %v, flight %v, error %v", answer, flight, err)
	}
	return answer, flight
}

// crowd makes 200 identical calls at once. Each upstream call takes a second, and the first ones fail.
func crowd(t *testing.T, c *Cache, answer *Answer, failures int64) (calls, hits int64, took time.Duration) {
	var called, hit atomic.Int64
	var callers sync.WaitGroup
	start := time.Now()
	for range 200 {
		callers.Go(func() {
			got, flight := get(t, c, Key{})
			defer flight.Close()
			if got == answer {
				hit.Add(1)
				return
			}
			time.Sleep(time.Second)
			if called.Add(1) > failures {
				flight.Put(answer, time.Minute)
			}
		})
	}
	callers.Wait()
	if len(c.flights) > 0 {
		t.Error("a flight is left")
	}
	return called.Load(), hit.Load(), time.Since(start)
}

func TestIdenticalCallsShareOneFlight(t *testing.T) {
	for name, tt := range map[string]struct {
		failures, calls int64
		took            time.Duration
	}{
		"the first answers":   {0, 1, time.Second},
		"a second takes over": {1, 2, 2 * time.Second},
		"all fail, together":  {200, 200, 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, c *Cache) {
				calls, hits, took := crowd(t, c, new(Answer), tt.failures)
				if calls != tt.calls || hits != 200-tt.calls || took != tt.took {
					t.Errorf("%d calls and %d hits in %v", calls, hits, took)
				}
			})
		})
	}
}

func TestOutsizedAnswerIsSharedButNotKept(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache) {
		if calls, _, _ := crowd(t, c, &Answer{Body: make([]byte, MaxAnswerBytes), Transcript: []byte("x")}, 0); calls != 1 {
			t.Errorf("%d calls", calls)
		}
		if answer, _ := get(t, c, Key{}); answer != nil {
			t.Error("it was kept")
		}
	})
}

func TestWaiterLeavesWhenItsContextEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache) {
		_, flight := get(t, c, Key{})
		defer flight.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if answer, own, err := c.Get(ctx, Key{}); answer != nil || own != nil || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, %v, %v", answer, own, err)
		}
	})
}

func TestEndedFlightDoesNotDisturbItsSuccessor(t *testing.T) {
	c := newCache(t, 1<<20)
	_, first := get(t, c, Key{})
	first.Close()
	_, second := get(t, c, Key{})
	first.Put(new(Answer), time.Minute)
	first.Close()
	if c.flights[Key{}] != second || c.entries.EstimatedSize() != 0 {
		t.Error("the first flight ended twice")
	}
}

func TestAnswerServesItsKeyUntilItExpires(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache) {
		answer := new(Answer)
		_, flight := get(t, c, Key{1})
		flight.Put(answer, time.Minute)
		time.Sleep(59 * time.Second)
		if got, _ := get(t, c, Key{1}); got != answer {
			t.Error("gone early")
		}
		if got, _ := get(t, c, Key{2}); got != nil {
			t.Error("served for another key")
		}
		time.Sleep(2 * time.Second)
		if got, _ := get(t, c, Key{1}); got != nil {
			t.Error("served late")
		}
	})
}

func TestSettingsNameTheirMistakes(t *testing.T) {
	for text, want := range map[string][]string{
		`{}`: nil,
		`{"cache_ttl":60,"cache_scope":"gateway","semantic_cache":{"enabled":true,"embedding_model":"m","threshold":1}}`: nil,
		`{"cache_ttl":-1,"cache_scope":"tenant"}`:    {"cache_ttl", "cache_scope"},
		`{"semantic_cache":{"enabled":true}}`:        {"semantic_cache.embedding_model"},
		`{"semantic_cache":{"threshold":0,"ttl":0}}`: {"semantic_cache.threshold", "semantic_cache.ttl"},
		`{"semantic_cache":{"threshold":95}}`:        {"semantic_cache.threshold"},
	} {
		var s Settings
		if err := json.Unmarshal([]byte(text), &s); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, mistake := range s.Validate() {
			got = append(got, mistake.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: mistakes in %v, want %v", text, got, want)
		}
	}
}

func TestDefaultsCacheAndShareNothing(t *testing.T) {
	var s Settings
	semantic := &s.SemanticCache
	if s.CacheLifetime() != 0 || s.SharesCache() || semantic.MinSimilarity() != 0.95 || semantic.Lifetime() != 24*time.Hour {
		t.Error(s.CacheLifetime(), s.SharesCache(), semantic.MinSimilarity(), semantic.Lifetime())
	}
}
