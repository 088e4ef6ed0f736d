package toolexec

import (
	"cmp"
	"os/exec"

	"github.com/goasan/goasan/internal/cc"
	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtcache"
)

func (in *invocation) link() error {
	mode := in.args.value("-buildmode")
	dir, err := in.workDir()
	if err != nil {
		return err
	}
	if err := in.addRuntime(dir, mode == "pie" || mode == "c-shared" || mode == "c-archive"); err != nil {
		return err
	}
	// The linker calls a C compiler only if the program has C; that is where the bridge goes in.
	compiler, err := gocmd.SplitWords(cmp.Or(in.args.value("-extld"), "gcc"))
	if err != nil {
		return err
	}
	compiler = gocmd.UnwrapCompiler(compiler)
	linker, err := cc.WrapLinker(dir, compiler)
	if err != nil {
		return err
	}
	in.args.set("-extld", linker)
	if in.args.value("-compressdwarf") == "" {
		in.args.set("-compressdwarf", "false") // it is about to be read
	}
	if mode != "c-archive" {
		return in.become()
	}
	bridge, err := rtcache.Bridge(compiler, rtcache.Dynamic)
	if err != nil {
		return err
	}
	if err := in.run(); err != nil {
		return err
	}
	return addToArchive(cmp.Or(in.args.value("-extar"), "ar"), in.args.value("-o"), bridge)
}

// addToArchive puts the bridge first, where the host's first call of malloc finds it.
func addToArchive(ar, archive, bridge string) error {
	_, err := gocmd.Output(exec.Command(ar, "rsb", "go.o", archive, bridge))
	return err
}
