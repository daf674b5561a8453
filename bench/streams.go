package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// ramp is how long opening the streams takes. Whole seconds spread their events evenly.
const ramp = 2 * time.Second

// A crowd counts what many readers of streams have seen.
type crowd struct{ opened, events, ended atomic.Int64 }

// measureStreams holds many streams open, and counts CPU time and events while all of them are.
func (b *bench) measureStreams(ctx context.Context, g *gateway, c call) (result sample, sent tally, err error) {
	release := b.provider.hold()
	reading, cancel := context.WithTimeout(ctx, ramp+b.duration+2*patience)
	defer cancel()
	readers, reading := errgroup.WithContext(reading)
	var seen crowd
	for i := range b.streams {
		body := b.corpus.fill(c.body, b.nextID(1))
		delay := ramp * time.Duration(i) / time.Duration(b.streams)
		readers.Go(func() error { return seen.read(reading, delay, c, body) })
	}
	result, err = b.watch(reading, g, &seen)
	release()
	if err := cmp.Or(readers.Wait(), err); err != nil {
		return result, sent, err
	}
	sent.completed = b.streams
	_, err = b.catchUp(ctx, g, c, &sent)
	return result, sent, err
}

func (b *bench) watch(ctx context.Context, g *gateway, seen *crowd) (sample, error) {
	if err := await(ctx, 250*time.Millisecond, func() error {
		if n := seen.opened.Load(); n < int64(b.streams) {
			return fmt.Errorf("only %d streams opened", n)
		}
		return nil
	}); err != nil {
		return sample{}, err
	}
	before, errBefore := cpuTime(g.pids)
	seen.events.Store(0)
	errSleep := b.profiled(ctx, g, func() error { return sleep(ctx, b.duration) })
	after, errAfter := cpuTime(g.pids)
	events := int(seen.events.Load())
	if err := errors.Join(errBefore, errSleep, errAfter); err != nil {
		return sample{}, err
	}
	if due := b.streams * int(b.duration.Seconds()); events < due*9/10 || seen.ended.Load() > 0 {
		return sample{}, fmt.Errorf("%d of %d events arrived, and %d streams ended early", events, due, seen.ended.Load())
	}
	return g.sample(after-before, events)
}

// read opens one stream after a delay, and reads it to its end.
func (s *crowd) read(ctx context.Context, delay time.Duration, c call, body string) error {
	if err := sleep(ctx, delay); err != nil {
		return err
	}
	res, err := open(ctx, http.MethodPost, c.url, c.header, body)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	s.opened.Add(1)
	defer s.ended.Add(1)
	lines := bufio.NewScanner(res.Body)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte("data:")) {
			s.events.Add(1)
		}
	}
	return lines.Err()
}
