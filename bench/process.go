package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// prepareSelf moves this process, and so wrk, to the load's core.
func prepareSelf(ctx context.Context, core int) error {
	runtime.GOMAXPROCS(1)
	out, err := exec.CommandContext(ctx, "taskset", "-a", "-p", "-c", strconv.Itoa(core), strconv.Itoa(os.Getpid())).CombinedOutput()
	if err != nil {
		return fmt.Errorf("taskset: %w: %s", err, out)
	}
	// Go has raised the limit on open files, but children inherit it only once it is set expressly.
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return err
	}
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)
}

// A server is a gateway's process that the benchmark started.
type server struct {
	pid    int
	cancel context.CancelFunc
	ended  chan struct{}
	output strings.Builder // safe to read once ended is closed
	err    error
}

// startServer runs a command on one core, and waits until ready returns no error.
func startServer(ctx context.Context, core int, env, command []string, ready func() error) (*server, error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &server{cancel: cancel, ended: make(chan struct{})}
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", strconv.Itoa(core)}, command...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &s.output, &s.output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	s.pid = cmd.Process.Pid
	go func() {
		s.err = cmd.Wait()
		close(s.ended)
		cancel()
	}()
	if err := await(ctx, 20*time.Millisecond, ready); err != nil {
		return nil, s.stop(fmt.Errorf("not ready: %w", err))
	}
	return s, nil
}

// stop ends the process. If that or the work with it failed, it adds the last of its output.
func (s *server) stop(failure error) error {
	s.cancel()
	<-s.ended
	if !errors.Is(s.err, context.Canceled) { // which stands for a clean exit
		failure = errors.Join(failure, s.err)
	}
	if failure == nil {
		return nil
	}
	output := s.output.String()
	return fmt.Errorf("%w\n%s", failure, output[max(len(output)-4000, 0):])
}

// patience is how long a gateway may take to start, answer, catch up or stop.
const patience = time.Minute

// await calls try at intervals until it returns no error, or gives up with the last one.
func await(ctx context.Context, interval time.Duration, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try()
		if err == nil || sleep(ctx, interval) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// freeAddresses returns loopback addresses on which nothing listens.
func freeAddresses(n int) (addresses []string, err error) {
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close()
		addresses = append(addresses, l.Addr().String())
	}
	return addresses, nil
}

// cpuTime returns the user and system time of the processes so far, to the nanosecond.
func cpuTime(pids []int) (total time.Duration, err error) {
	for _, pid := range pids {
		clock := int32(^pid<<3 | 2) // as clock_getcpuclockid(3) makes it
		var t unix.Timespec
		if err := unix.ClockGettime(clock, &t); err != nil {
			return 0, fmt.Errorf("CPU time of process %d: %w", pid, err)
		}
		total += time.Duration(t.Nano())
	}
	return total, nil
}

// peakMiB returns the sum of the processes' highest resident memory.
func peakMiB(pids []int) (total float64, err error) {
	for _, pid := range pids {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil {
			return 0, err
		}
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var kib float64
		if _, err := fmt.Sscan(rest, &kib); err != nil {
			return 0, fmt.Errorf("memory of process %d: %w", pid, err)
		}
		total += kib / 1024
	}
	return total, nil
}
