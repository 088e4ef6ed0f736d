package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/goasan/goasan/internal/atomicfile"
	"github.com/goasan/goasan/internal/gate"
	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/render"
	"github.com/goasan/goasan/internal/result"
)

// outputs are the flags that check and merge share.
type outputs struct {
	format        render.Format
	reports       []report
	baseline      *result.Baseline
	writeBaseline string
}

type report struct {
	format render.Format
	path   string
}

func (o *outputs) declare(flags *flag.FlagSet) {
	o.format, _ = render.Named("text")
	flags.Func("format", "print the result as `name`: "+render.Names()+" (default text)", func(name string) (err error) {
		o.format, err = render.Named(name)
		return err
	})
	flags.Func("report", "also write the result to a file, as `format=path`; may be repeated", func(value string) error {
		name, path, _ := strings.Cut(value, "=")
		format, err := render.Named(name)
		if o.reports = append(o.reports, report{format, path}); path == "" {
			return errors.New("expected format=path, such as sarif=goasan.sarif")
		}
		return err
	})
	flags.Func("baseline", "let the findings listed in this `file` pass", func(path string) (err error) {
		o.baseline, err = result.ReadBaseline(path)
		return err
	})
	flags.StringVar(&o.writeBaseline, "write-baseline", "", "accept all current findings, and list them in this `file`")
}

func (o *outputs) finish(r *result.Result, root string) error {
	if o.baseline != nil {
		r.Apply(o.baseline)
	}
	if o.writeBaseline != "" {
		baseline := r.Baseline()
		contents, err := render.JSON(baseline)
		if err := errors.Join(err, atomicfile.Write(o.writeBaseline, contents)); err != nil {
			return err
		}
		r.Apply(baseline)
	}
	context := render.Context{Root: root, Version: versionString()}
	contents, err := o.format(r, context)
	if err == nil {
		_, err = os.Stdout.Write(contents)
	}
	for _, file := range o.reports {
		contents, renderErr := file.format(r, context)
		if renderErr == nil {
			renderErr = atomicfile.Write(file.path, contents)
		}
		err = errors.Join(err, renderErr)
	}
	if err == nil && r.Fails() {
		return exitStatus(1)
	}
	return err
}

func checkCommand(flags *flag.FlagSet) func(gocmd.Args) error {
	c := gate.Config{Progress: os.Stderr, Terminal: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
	c.Settings.Provoke = true
	c.Settings.Declare(flags)
	var o outputs
	o.declare(flags)
	flags.BoolFunc("json", "the same as -format=json", func(string) error { return flags.Set("format", "json") })
	flags.StringVar(&c.Suppressions, "suppressions", "", "let the findings that match a kind:pattern line of this `file` pass")
	flags.Func("min-coverage", "fail if the tests execute less than this `percentage` of the unsafe sites", func(value string) (err error) {
		if c.MinCoverage, err = strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64); err != nil || !(c.MinCoverage >= 0 && c.MinCoverage <= 100) {
			return errors.New("expected a percentage from 0 to 100")
		}
		if c.MinCoverage > 0 && c.MinCoverage <= 1 && !strings.HasSuffix(value, "%") {
			return fmt.Errorf("write %g for that share, or %g%% if that is meant", c.MinCoverage*100, c.MinCoverage)
		}
		return nil
	})
	flags.Func("shard", "run part `i/n` of the packages, counted from 1; goasan merge joins the JSON results", func(value string) error {
		index, count, _ := strings.Cut(value, "/")
		c.Shard = new(result.Shard)
		c.Shard.Index, _ = strconv.Atoi(index)
		if c.Shard.Count, _ = strconv.Atoi(count); c.Shard.Index < 1 || c.Shard.Index > c.Shard.Count {
			return errors.New("expected i/n with 1 <= i <= n")
		}
		return nil
	})
	return func(args gocmd.Args) (err error) {
		if c.Shard != nil && o.writeBaseline != "" {
			return errors.New("one shard would write a partial baseline; give -write-baseline to goasan merge")
		}
		for _, name := range []string{"fuzz", "c", "list", "n"} {
			if _, given := args.Value(name); given {
				return fmt.Errorf("goasan check runs tests and cannot take -%s; use goasan test", name)
			}
		}
		if c.Env, err = gocmd.ReadEnv(); err != nil {
			return err
		}
		c.Args = args
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		r, err := gate.Run(ctx, c)
		if err != nil {
			return err
		}
		return o.finish(r, gate.RepositoryRoot(c.Env.GOMOD))
	}
}

func mergeCommand(flags *flag.FlagSet) func(gocmd.Args) error {
	var o outputs
	o.declare(flags)
	return func(args gocmd.Args) error {
		if len(args.Flags) > 0 {
			return fmt.Errorf("flag provided but not defined: %s", args.Flags[0].Words[0])
		}
		r, err := result.Merge(args.Packages)
		if err != nil {
			return err
		}
		return o.finish(r, gate.RepositoryRoot(""))
	}
}
