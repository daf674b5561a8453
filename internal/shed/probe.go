package shed

import "os"

// A probe measures how long work that is ready waits for the processor. Most of it waits in the kernel,
// as sockets that Go has yet to poll, where neither a timer nor the runtime's own metrics would see it.
// A byte sent through a pipe stands in the same queue.
type probe struct {
	pipe    *os.File
	arrived chan struct{}
}

func newProbe() (*probe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &probe{w, make(chan struct{})}
	go func() {
		defer r.Close()
		defer close(p.arrived)
		for b := make([]byte, 1); ; p.arrived <- struct{}{} {
			if _, err := r.Read(b); err != nil {
				return
			}
		}
	}()
	return p, nil
}

// await returns once all that was ready has had the processor.
func (p *probe) await() {
	if _, err := p.pipe.WriteString("."); err == nil {
		<-p.arrived
	}
}

func (p *probe) close() {
	_ = p.pipe.Close() // nothing is in it
	<-p.arrived
}
