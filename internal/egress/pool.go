package egress

import (
	"slices"
	"sync"
	"time"
)

const (
	maxIdlePerOrigin = 1024
	maxIdleTime      = 45 * time.Second // below the minute at which load balancers hang up
)

type origin struct{ scheme, host string }

// pool holds idle connections, the most recently used last.
type pool struct {
	mu      sync.Mutex
	conns   map[origin][]*conn
	sweeper *time.Timer // runs while there are any
}

func (p *pool) take(host origin) *conn {
	for {
		c := p.pop(host)
		if c == nil || c.usable() {
			return c
		}
		c.close()
	}
}

func (p *pool) pop(host origin) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	conns := p.conns[host]
	if len(conns) == 0 {
		return nil
	}
	c := conns[len(conns)-1]
	p.conns[host] = slices.Delete(conns, len(conns)-1, len(conns))
	return c
}

func (p *pool) put(host origin, c *conn) {
	c.idleSince = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.conns[host]) >= maxIdlePerOrigin {
		c.close()
		return
	}
	if p.conns == nil {
		p.conns = map[origin][]*conn{}
	}
	p.conns[host] = append(p.conns[host], c)
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(maxIdleTime/4, func() { p.expire(maxIdleTime) })
	}
}

// expire closes the connections that have been idle for age or longer.
func (p *pool) expire(age time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for host, conns := range p.conns {
		for len(conns) > 0 && time.Since(conns[0].idleSince) >= age {
			conns[0].close()
			conns[0], conns = nil, conns[1:]
		}
		if p.conns[host] = conns; len(conns) == 0 {
			delete(p.conns, host)
		}
	}
	switch {
	case p.sweeper == nil:
	case len(p.conns) > 0:
		p.sweeper.Reset(maxIdleTime / 4)
	default:
		p.sweeper.Stop()
		p.sweeper = nil
	}
}
