package cache

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestSimilarReturnsTheClosestAnswerInScope(t *testing.T) {
	c := newCache(t, 1<<20)
	near, nearer := new(Answer), new(Answer)
	c.Remember(Key{1}, Question{Vector: []float32{1, 0.3, 0}}, near, time.Minute)
	c.Remember(Key{1}, Question{Vector: []float32{10, 0, 1}}, nearer, time.Minute)
	q := Question{Vector: []float32{2, 0, 0}}
	if got, similarity := c.Similar(Key{1}, q, 0.95); got != nearer || math.Abs(similarity-10/math.Sqrt(101)) > 1e-6 {
		t.Errorf("got %p at %v, want %p", got, similarity, nearer)
	}
	if got, _ := c.Similar(Key{1}, q, 0.996); got != nil {
		t.Error("a hit below the threshold")
	}
	if got, _ := c.Similar(Key{2}, q, 0.95); got != nil {
		t.Error("a hit from another scope")
	}
}

func TestEqualVectorsOfAnyDimensionReachAThresholdOfOne(t *testing.T) {
	c, r := newCache(t, 1<<20), rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 7, 384, 3072, 4096, 4097} {
		q, answer := Question{Vector: gaussian(r, n)}, new(Answer)
		c.Remember(Key{}, q, answer, time.Minute)
		if got, similarity := c.Similar(Key{}, q, 1); got != answer || similarity != 1 {
			t.Errorf("%d dimensions: got %p at %v", n, got, similarity)
		}
	}
}

func TestUnusableVectorsNeverMatch(t *testing.T) {
	usable := []float32{1, 1}
	for _, v := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {1, float32(math.Inf(1))}, {1, 1, 0}} {
		for _, pair := range [][2][]float32{{usable, v}, {v, usable}} {
			c := newCache(t, 1<<20)
			c.Remember(Key{}, Question{Vector: pair[0]}, new(Answer), time.Minute)
			if got, _ := c.Similar(Key{}, Question{Vector: pair[1]}, -1); got != nil {
				t.Errorf("%v matches %v", pair[1], pair[0])
			}
		}
	}
}

func TestQuestionsMustAgreeOnTheirFacts(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		hit  bool
	}{
		{"What is the capital of France?", "Which city is France's capital", true},
		{"What is 2+2?", "what's 2 + 2", true},
		{"Why isn't it safe?", "Why is it NOT safe?", true},
		{"I don’t understand it", "I dont get it", true},
		{"Write to [PERSON_a1b2c3]", "Please write to [PERSON_a1b2c3].", true},
		{"Wie spät ist es in unserem Büro?", "Wie viel Uhr ist es im Büro?", true},
		{"Hello", "What is 2+2?", false},
		{"What is 2+2?", "What is 2+3?", false},
		{"What is 2+2?", "What is 2*2?", false},
		{"What is 3 - 2?", "What is 2 - 3?", false},
		{"Is -5 cold?", "Is 5 cold?", false},
		{"Take 1.5mg", "Take 15mg", false},
		{"Take .5", "Take 5", false},
		{"Take 5mg", "Take 5g", false},
		{"two plus two", "two plus three", false},
		{"dreiundzwanzig Tage", "vierundzwanzig Tage", false},
		{"vijftien dagen", "vijftig dagen", false},
		{"Is it safe?", "Is it not safe?", false},
		{"Is it safe?", "Isn't it safe?", false},
		{"Is it safe?", "Is it unsafe?", false},
		{"Is it legal?", "Is it illegal?", false},
		{"Tea with milk", "Tea without milk", false},
		{"Ist das sicher?", "Ist das nicht sicher?", false},
		{"Habe ich einen Anspruch?", "Habe ich keinen Anspruch?", false},
		{"Is het veilig?", "Is het niet veilig?", false},
		{"Is het veilig?", "Is het onveilig?", false},
		{"Heb ik recht?", "Heb ik geen recht?", false},
		{"Who is [PERSON_abcdef]?", "Who is [PERSON_abcdeF]?", false},
		{"Mail <EMAIL_ADDRESS:x>", "Mail <EMAIL_ADDRESS:y>", false},
		{"Call [[PHONE a]]", "Call [[PHONE b]]", false},
		{"If x <[PERSON_a]", "If x <[PERSON_b]", false},
		{"[PERSON_a] owes [PERSON_b]", "[PERSON_b] owes [PERSON_a]", false},
	} {
		c, vector := newCache(t, 1<<20), []float32{1, 2, 3}
		c.Remember(Key{}, Question{tt.a, vector}, new(Answer), time.Minute)
		if got, _ := c.Similar(Key{}, Question{tt.b, vector}, 0.95); (got != nil) != tt.hit {
			t.Errorf("%q for %q: hit is %t", tt.a, tt.b, got != nil)
		}
	}
}

func TestExpiredQuestionGivesWayAndLeavesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache) {
		q, lasting := Question{Vector: []float32{1, 0}}, new(Answer)
		c.Remember(Key{}, Question{Vector: []float32{1, 0.1}}, lasting, time.Minute)
		for range 3 { // each replaces an expired one
			c.Remember(Key{}, q, new(Answer), time.Millisecond)
			time.Sleep(2 * time.Millisecond)
		}
		if got, _ := c.Similar(Key{}, q, 0.95); got != lasting {
			t.Error("the live answer was not served")
		}
		time.Sleep(5 * time.Minute)
		c.entries.CleanUp()
		if n := len(c.index.shelves); n > 0 {
			t.Errorf("%d shelves are left", n)
		}
	})
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysBoundedAcrossScopes(t *testing.T) {
	const maxBytes = 4 << 20
	before, c := heapInUse(), newCache(t, maxBytes)
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			r := rand.New(rand.NewPCG(2, uint64(caller)))
			for range 1000 {
				scope, q := Key{byte(r.Int()), byte(r.IntN(4))}, Question{Vector: gaussian(r, 512)}
				_, flight := get(t, c, scope)
				flight.Put(&Answer{Body: make([]byte, 2048)}, time.Hour)
				for range 2 {
					c.Remember(scope, q, &Answer{Body: make([]byte, 1024)}, time.Hour)
				}
				c.Similar(scope, q, 0.95)
			}
		})
	}
	callers.Wait()
	c.entries.CleanUp()
	if used := heapInUse() - before; used < maxBytes/2 || used > maxBytes*11/10 {
		t.Errorf("%d bytes in use for a limit of %d", used, maxBytes)
	}
	unindexed := 0
	for e := range c.entries.Values() {
		if e.question != nil {
			unindexed++
		}
	}
	for _, shelf := range c.index.shelves {
		unindexed -= len(shelf)
	}
	if unindexed != 0 {
		t.Errorf("the entries and the index differ by %d", unindexed)
	}
}
