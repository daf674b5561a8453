package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/valkey-io/valkey-go"

	"github.com/weir-gateway/weir/internal/cache"
	"github.com/weir-gateway/weir/internal/chore"
)

const (
	maxShelf    = 20_000 // questions that a node which is new to a shelf can learn of
	newsAtOnce  = 128
	maxShelves  = 100_000 // of which a node remembers how far it has read
	longestPoll = 200 * time.Millisecond
)

var (
	// KEYS: the answer, its flight. ARGV: a name for the flight, its life. It returns {answer or nothing, flight}.
	joinFlight = valkey.NewLuaScript(`
local answer = redis.call('GET', KEYS[1])
if answer then return {answer, ''} end
redis.call('SET', KEYS[2], ARGV[1], 'NX', 'PX', ARGV[2])
return {'', redis.call('GET', KEYS[2])}`)

	// Both lists live as long as their longest-lived entry. ARGV: an answer's key, its life.
	prolong      = `if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return 1`
	listOnShelf  = valkey.NewLuaScript(`redis.call('XADD', KEYS[1], 'MAXLEN', '~', ` + decimal(maxShelf) + `, '*', 'key', ARGV[1]) ` + prolong)
	listByPerson = valkey.NewLuaScript(`
local now = redis.call('TIME')[1] * 1000
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60000)
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
` + prolong)
)

// Answers returns the cluster's cache. Answers and vectors are encrypted, and the keys say nothing about them.
func (r *Redis) Answers() cache.Shared {
	return &answers{r, otter.Must(&otter.Options[cache.Key, string]{MaximumSize: maxShelves})}
}

type answers struct {
	*Redis
	read *otter.Cache[cache.Key, string] // by shelf, the id of the last entry
}

// keys returns those of an answer and of the flight that fetches it.
func (a *answers) keys(key cache.Key) []string {
	tag := a.digest("answer", string(key[:]))
	return []string{a.key("answer", tag), a.key("flight", tag)}
}

func (a *answers) shelfKey(shelf cache.Key) string {
	return a.key("shelf", a.digest("shelf", string(shelf[:])))
}

// personKeys returns those of the lists of answers that were obtained for p.
func (a *answers) personKeys(p cache.Person) (keys []string) {
	if p.UserID != "" {
		keys = append(keys, a.key("person", a.digest("user", p.TenantID, p.UserID)))
	}
	if p.EndUser != "" {
		keys = append(keys, a.key("person", a.digest("end user", p.TenantID, strings.ToLower(p.EndUser))))
	}
	return keys
}

// seal writes the lengths of the body and transcript, those two as they are, and the rest as JSON.
func (a *answers) seal(item cache.Item, key string) string {
	body, transcript := item.Answer.Body, item.Answer.Transcript
	item.Answer.Body, item.Answer.Transcript = nil, nil
	lengths := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), uint32(len(transcript)))
	return valkey.BinaryString(a.vault.Seal(nil, slices.Concat(lengths, body, transcript, []byte(valkey.JSON(item))), []byte(key)))
}

// unseal returns nil for anything but what seal made for this key.
func (a *answers) unseal(sealed []byte, key string) *cache.Item {
	plain, err := a.vault.Unseal(sealed, []byte(key))
	if err != nil {
		return nil
	}
	item, body := new(cache.Item), 8+binary.LittleEndian.Uint32(plain)
	transcript := body + binary.LittleEndian.Uint32(plain[4:])
	if json.Unmarshal(plain[transcript:], item) != nil {
		return nil
	}
	if item.Answer.Body = plain[8:body:body]; transcript > body {
		item.Answer.Transcript = plain[body:transcript:transcript]
	}
	return item
}

func (a *answers) Get(key cache.Key) (item *cache.Item) {
	name := a.keys(key)[0]
	a.try(func(ctx context.Context) error {
		sealed, err := a.client.Do(ctx, a.client.B().Get().Key(name).Build()).AsBytes()
		item = a.unseal(sealed, name)
		return err
	})
	return a.ifErasable(item, name)
}

// ifErasable returns item, which may be nil, if its persons' lists still name it, and otherwise deletes it. A full
// Redis evicts those lists like anything else. Reading them at each hit also has them outlast their answers.
func (a *answers) ifErasable(item *cache.Item, name string) (erasable *cache.Item) {
	if item == nil {
		return nil
	}
	a.try(func(ctx context.Context) error {
		var lookUps valkey.Commands
		for _, person := range a.personKeys(item.Answer.For) {
			lookUps = append(lookUps, a.client.B().Zscore().Key(person).Member(name).Build())
		}
		err := firstError(a.client.DoMulti(ctx, lookUps...))
		if err == nil {
			erasable = item
		} else if valkey.IsValkeyNil(err) {
			err = a.client.Do(ctx, a.client.B().Unlink().Key(name).Build()).Error()
		}
		return err
	})
	return erasable
}

func (a *answers) Await(ctx context.Context, key cache.Key, flights int) (_ *cache.Item, release func()) {
	keys, own := a.keys(key), rand.Text()
	var awaited string
	for wait := longestPoll / 16; ; wait = min(2*wait, longestPoll) {
		var reply []string
		if !a.try(func(ctx context.Context) (err error) {
			reply, err = joinFlight.Exec(ctx, a.client, keys, []string{own, decimal(lease.Milliseconds())}).AsStrSlice()
			return err
		}) {
			return nil, nil
		}
		switch sealed, flight := reply[0], reply[1]; {
		case sealed != "":
			return a.ifErasable(a.unseal([]byte(sealed), keys[0]), keys[0]), nil
		case flight == own:
			a.leases.Store(keys[1], nil)
			return nil, func() {
				a.leases.Delete(keys[1])
				a.try(func(ctx context.Context) error {
					return a.client.Do(ctx, a.client.B().Del().Key(keys[1]).Build()).Error()
				})
			}
		case flight != awaited:
			awaited, flights = flight, flights-1
		}
		if flights < 0 || !chore.Sleep(ctx, wait) {
			return nil, nil
		}
	}
}

func (a *answers) Put(item cache.Item, shelf *cache.Key) {
	name, ttl := a.keys(item.Key)[0], max(time.Until(item.Expires), time.Millisecond)
	listed := []string{name, decimal(ttl.Milliseconds())}
	a.try(func(ctx context.Context) error {
		for _, person := range a.personKeys(item.Answer.For) { // first, so that erasure finds all there is
			if err := listByPerson.Exec(ctx, a.client, []string{person}, listed).Error(); err != nil {
				return err
			}
		}
		err := a.client.Do(ctx, a.client.B().Set().Key(name).Value(a.seal(item, name)).Px(ttl).Build()).Error()
		if err != nil || shelf == nil {
			return err
		}
		return listOnShelf.Exec(ctx, a.client, []string{a.shelfKey(*shelf)}, listed).Error()
	})
}

func (a *answers) News(shelf cache.Key, learn func(*cache.Item)) {
	for more := true; more; {
		more = false
		a.try(func(ctx context.Context) error {
			after, _ := a.read.GetIfPresent(shelf)
			news, err := a.client.Do(ctx, a.client.B().Xrange().Key(a.shelfKey(shelf)).Start("("+cmp.Or(after, "0-0")).End("+").Count(newsAtOnce).Build()).AsXRange()
			if err != nil || len(news) == 0 {
				return err
			}
			var gets valkey.Commands
			for _, entry := range news {
				gets = append(gets, a.client.B().Get().Key(entry.FieldValues["key"]).Build())
			}
			for i, result := range a.client.DoMulti(ctx, gets...) {
				sealed, err := result.AsBytes()
				if err != nil && !valkey.IsValkeyNil(err) {
					return err
				}
				if item := a.unseal(sealed, news[i].FieldValues["key"]); item != nil {
					learn(item)
				}
			}
			a.read.Set(shelf, news[len(news)-1].ID)
			more = len(news) == newsAtOnce
			return nil
		})
	}
}

func (a *answers) Forget(ctx context.Context, p cache.Person) (dropped int64, err error) {
	for _, person := range a.personKeys(p) {
		for more := true; more; {
			var n int64
			if n, more, err = a.forgetSome(ctx, person); err != nil {
				return dropped, fmt.Errorf("erase cached answers from Redis: %w", err)
			}
			dropped += n
		}
	}
	return dropped, nil
}

func (a *answers) forgetSome(ctx context.Context, person string) (dropped int64, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	names, err := a.client.Do(ctx, a.client.B().Zrange().Key(person).Min("0").Max("999").Build()).AsStrSlice()
	if err != nil || len(names) == 0 {
		return 0, false, err
	}
	var deletions valkey.Commands
	for _, name := range names {
		deletions = append(deletions, a.client.B().Unlink().Key(name).Build())
	}
	for _, result := range a.client.DoMulti(ctx, deletions...) {
		n, err := result.AsInt64()
		if err != nil {
			return 0, false, err
		}
		dropped += n
	}
	return dropped, true, a.client.Do(ctx, a.client.B().Zrem().Key(person).Member(names...).Build()).Error()
}
