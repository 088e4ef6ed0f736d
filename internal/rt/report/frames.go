package report

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/suppress"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// frame is one call, inlined or not, in Go or C.
type frame struct {
	function, file string
	line           int
	isGo           bool
	module         string // for code without line information: "libc.so.6+0x29d90"
}

func (f frame) position() string {
	if f.file == "" {
		return "(" + f.module + ")"
	}
	return f.file + ":" + text.Decimal(uintptr(f.line))
}

// symbolize expands return addresses into frames, without goasan's own or cgo's glue.
func symbolize(stack []uintptr) (frames []frame) {
	add := func(f frame) {
		if options.Current.ShowInternalFrames || !f.isInternal() {
			frames = append(frames, f.tidied())
		}
	}
	for _, pc := range stack {
		isGo := host.Go.Frames(pc-1, func(function, file string, line int) {
			add(frame{function: function, file: file, line: line, isGo: true})
		})
		if !isGo {
			cFrames(pc-1, add)
		}
	}
	return frames
}

// ownPrefix starts the names of the runtime's functions, wherever it was compiled from.
const ownPrefix = "goasan.invalid/"

func (f frame) isInternal() bool {
	if text.HasPrefix(f.function, ownPrefix) || text.HasPrefix(f.file, ownPrefix) && !text.HasPrefix(f.function, "__wrap_") || text.Contains(f.function, "goasan/poisoner.") {
		return true
	}
	for _, prefix := range [...]string{
		"runtime.goasan", "syscall.goasan", "goasan_", "__asan_", "__builtin___asan_", "_cgo_", "_cgoexp_", "crosscall",
		"runtime.cgocall", "runtime.asmcgocall", "runtime.goexit",
	} {
		if text.HasPrefix(f.function, prefix) {
			return true
		}
	}
	return text.Contains(f.function, "._cgo_") || text.HasSuffix(f.file, "_cgo_export.c")
}

// tidied gives cgo's wrappers the names that the source calls them by.
func (f frame) tidied() frame {
	for _, wrapper := range [...]string{"._Cfunc__CM", "._Cfunc_", "._C2func_"} {
		if _, name, ok := text.Cut(f.function, wrapper); ok {
			if name == "alloc" {
				name = "malloc"
			}
			return frame{function: "C." + name, module: "cgo"}
		}
	}
	for _, operator := range [...][2]string{{"_Znw", "new"}, {"_Zna", "new[]"}, {"_Zdl", "delete"}, {"_Zda", "delete[]"}} {
		if text.HasPrefix(f.function, "__wrap_"+operator[0]) {
			return frame{function: "operator " + operator[1], module: "C++"}
		}
	}
	if text.HasPrefix(f.function, "__wrap_") {
		return frame{function: f.function[len("__wrap_"):], module: "libc"}
	}
	return f
}

// isUsers reports whether the frame is outside the standard library and libc.
func (f frame) isUsers() bool {
	if f.file == "" || f.isInternal() {
		return false
	}
	for _, headers := range [...]string{"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/gcc-cross/", "/lib/clang/"} {
		if !f.isGo && text.Contains(f.file, headers) {
			return false
		}
	}
	if !f.isGo {
		return true
	}
	if root := goroot(); root != "" {
		return !text.HasPrefix(f.file, root)
	}
	// With -trimpath only the import path tells.
	top, _, _ := text.Cut(suppress.PackageOf(f.function), "/")
	return !text.Contains(standardRoots, " "+top+" ") && text.Contains(f.file, "/")
}

const standardRoots = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors" +
	" expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp" +
	" runtime slices sort strconv strings structs sync syscall testing text time unicode unique uuid vendor weak "

// goroot returns the folder of the standard library's source, or "" under -trimpath.
func goroot() (root string) {
	host.Go.Frames(host.Go.MainPC(), func(_, file string, _ int) {
		if before, _, ok := text.Cut(file, "/src/runtime/"); ok {
			root = before + "/src/"
		}
	})
	return root
}

// columns locates the expression in its place. A site in the standard library says nothing about that.
func (f *Finding) columns(frames []frame) (column, width int) {
	if len(frames) > 0 && frames[0] != place(frames) {
		return 0, 0
	}
	return shadow.Columns(f.Site)
}

// place returns the frame that a finding is about.
func place(frames []frame) frame {
	for _, f := range frames {
		if f.isUsers() {
			return f
		}
	}
	if len(frames) > 0 {
		return frames[0]
	}
	return frame{function: "?", module: "unknown"}
}
