// Package toolkit holds what the project's own tests, sweeps and benchmarks share.
package toolkit

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/goasan/goasan/internal/gocmd"
)

// Root returns the checkout that the current folder is in.
func Root() (string, error) {
	out, err := gocmd.Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/goasan/goasan"))
	return strings.TrimSpace(string(out)), err
}

// BuildGoasan builds the command from the checkout into dir, for this machine.
func BuildGoasan(dir string) (string, error) {
	path := filepath.Join(dir, "goasan")
	cmd := exec.Command("go", "build", "-o", path, "github.com/goasan/goasan/cmd/goasan")
	cmd.Env = append(os.Environ(), "GOARCH="+runtime.GOARCH, "CGO_ENABLED=0")
	_, err := gocmd.Output(cmd)
	return path, err
}

// Command is a program to run.
type Command struct {
	Dir     string
	Env     []string // added to the environment
	Timeout time.Duration
}

// Outcome is how it ended.
type Outcome struct {
	Output   string // both streams
	Status   int    // -1 if it was killed or did not start
	TimedOut bool
}

// Run runs a command to its end, or kills it and its children at the timeout.
func (c Command) Run(words ...string) Outcome {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(c.Timeout, time.Hour))
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.WaitDelay, cmd.SysProcAttr = c.Dir, time.Second, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		out = append(out, err.Error()...)
	}
	return Outcome{string(out), cmd.ProcessState.ExitCode(), ctx.Err() != nil}
}

// Parallel calls do for each item, on every processor.
func Parallel[T any](items []T, do func(T)) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, item := range items {
		slots <- struct{}{}
		wg.Go(func() {
			do(item)
			<-slots
		})
	}
	wg.Wait()
}
