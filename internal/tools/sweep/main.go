// Sweep runs goasan over code that was not written for it, and fails if any of
// that code behaves differently. It is too slow for the ordinary tests.
//
//	go run ./internal/tools/sweep [-only REGEXP] std|toolchain|modules
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

// sweep is one run of the command.
type sweep struct {
	goasan, work string
	only         *regexp.Regexp
	keep         string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	s := new(sweep)
	only := flag.String("only", "", "sweep only the programs or modules whose names match this `regexp`")
	flag.StringVar(&s.keep, "keep", "", "keep the output of each module's tests in this `folder`, and reuse the native results in it")
	flag.Parse()
	parts := map[string]func() error{"std": s.std, "toolchain": s.toolchain, "modules": s.modules}
	if flag.NArg() != 1 || parts[flag.Arg(0)] == nil {
		return fmt.Errorf("usage: sweep [flags] std|toolchain|modules")
	}
	if s.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	if s.work, err = os.MkdirTemp("", "goasan-sweep-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.work)
	if s.goasan, err = toolkit.BuildGoasan(s.work); err != nil {
		return err
	}
	return parts[flag.Arg(0)]()
}
