package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
)

// process is a program that cannot outlive this one.
type process struct {
	cmd    *exec.Cmd
	log    string
	tether io.Closer
	killed atomic.Bool
	done   chan struct{}
	// err says how the program ended, once done is closed.
	err error
}

// startProcess runs cmd with its output appended to the file log.
//
// The program shares a process group with a shell that kills the group when a pipe from this process closes. The
// system closes that pipe however this process ends, SIGKILL included, on Linux and macOS alike.
func startProcess(cmd *exec.Cmd, log string) (*process, error) {
	output, err := os.OpenFile(log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()

	guard := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL -- -$$")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tether, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting a shell: %w", err)
	}
	release := func() {
		_ = tether.Close()
		_ = guard.Wait()
	}

	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	p := &process{cmd: cmd, log: log, tether: tether, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		release()
		p.err = fmt.Errorf("%s ended (%s); %s", cmd.Path, cmd.ProcessState, p.logTail())
		close(p.done)
	}()
	return p, nil
}

// run starts a program that Close ends, and that Exited reports if it ends by itself.
func (s *Sandbox) run(cmd *exec.Cmd, log string) (*process, error) {
	cmd.Env = append(s.environment(), cmd.Env...)
	p, err := startProcess(cmd, log)
	if err != nil {
		return nil, err
	}
	s.onClose(p.kill)
	go func() {
		if <-p.done; !p.killed.Load() {
			select {
			case s.exits <- p.err:
			default:
			}
		}
	}()
	return p, nil
}

// kill ends the program with no chance to clean up, and waits until it is gone.
func (p *process) kill() {
	p.killed.Store(true)
	_ = p.tether.Close()
	<-p.done
}

// waitUntil repeats probe until it succeeds or kill is called. It fails early if the program ends by itself.
func (p *process) waitUntil(ctx context.Context, probe func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := probe(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			if p.killed.Load() {
				return nil
			}
			return p.err
		case <-ctx.Done():
			return fmt.Errorf("not ready: %w; %s", errors.Join(ctx.Err(), err), p.logTail())
		case <-time.After(pollInterval):
		}
	}
}

func (p *process) logTail() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return p.log + " ends with:\n" + strings.Join(lines[max(0, len(lines)-5):], "\n")
}

// promisedPorts contains the ports already handed out, which the system may offer again until their program binds them.
var promisedPorts sync.Map

// freePorts fills each argument with an unused loopback port.
func freePorts(ports ...*int) error {
	for len(ports) > 0 {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return fmt.Errorf("finding a free port: %w", err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		_ = listener.Close()
		if _, taken := promisedPorts.LoadOrStore(port, true); !taken {
			*ports[0], ports = port, ports[1:]
		}
	}
	return nil
}

func address(port int) string { return fmt.Sprintf("%s:%d", loopback, port) }

// InterruptContext returns a context for a command's main function. It ends on Ctrl-C, SIGTERM or SIGHUP, and when the
// parent process, usually make, is killed.
func InterruptContext() (context.Context, context.CancelFunc) {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	parent := os.Getppid()
	go func() {
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(pollInterval)
		}
		cancel()
	}()
	return ctx, cancel
}
