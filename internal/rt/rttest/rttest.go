// Package rttest lets the runtime's packages be tested by the plain go command.
package rttest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// Main runs the tests with the shadow mapped and the arena's addresses free. An
// unpatched runtime puts its heap anywhere, so this may take a few fresh starts.
func Main(m *testing.M) {
	const variable, most, arena, arenaSize = "GOASAN_TEST_STARTS", 40, 0x6000 << 32, 0x1000 << 32
	if shadow.TryMap() == 0 && sys.MapAnon(arena, arenaSize, sys.ProtNone, sys.MapFixedNoReplace|sys.MapNoReserve) == 0 {
		sys.Syscall(sys.SysMunmap, arena, arenaSize, 0, 0, 0, 0)
		m.Run()
		return
	}
	err := fmt.Errorf("no room for the shadow in %d starts", most)
	if starts := os.Getenv(variable); strings.Count(starts, ".") < most && os.Setenv(variable, starts+".") == nil {
		err = syscall.Exec("/proc/self/exe", os.Args, os.Environ())
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}
