package stdpatch

import (
	"fmt"
	"regexp"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rtsource"
)

// edit changes every match of a pattern in one file, without adding a line.
type edit struct {
	file    string
	pattern *regexp.Regexp
	with    string // a template, in which $0 is the match
	matches int    // how many there must be; 0 for one or more
}

func replace(file, old, with string) edit {
	return edit{file, regexp.MustCompile(regexp.QuoteMeta(old)), with, 1}
}

func after(file, anchor, code string) edit  { return replace(file, anchor, "${0}"+code) }
func before(file, anchor, code string) edit { return replace(file, anchor, code+"${0}") }

func syscallEntry(signature, args string) edit {
	return after("syscall_linux.go", "func "+signature+" uintptr) (r1, r2 uintptr, err Errno) {",
		" if r, second, errno, done := goasanSyscallHook("+args+"); done { return r, second, Errno(errno) }")
}

// edits is all that goasan assumes about the text of the standard library.
var edits = map[string][]edit{
	"runtime": {
		replace("malloc.go", "asanRZ = redZoneSize(size)", "if goasanArmed { if asanRZ = goasanSmallRedzone; size > goasanSmallObject { asanRZ = goasanRedzone(size, typ) } }"),
		replace("malloc.go", "asanunpoison(x, size-asanRZ)", "if goasanArmed { goasanAllocated(x, size-asanRZ, asanRZ, elemsize, typ) }"),
		// The compiler calls these directly for small objects of known size.
		{"malloc_generated.go", regexp.MustCompile(`func mallocgc\w+\d\(size uintptr, typ \*_type, needzero bool\) unsafe\.Pointer \{`),
			"$0 if goasanArmed { return goasanMallocgc(size, typ, needzero) }", 0},
		replace("string.go", "mallocgc(uintptr(size), nil, false)", "mallocgc(uintptr(size), abi.TypeFor[goasanStringByte](), false)"),
		replace("string.go", "p = mallocgc(uintptr(n), nil, false)", "p = mallocgc(uintptr(n), abi.TypeFor[goasanStringByte](), false)"),
		before("mheap.go", "h.setSpans(s.base(), npages, s)", "goasanSpanMade(s, typ); "),
		replace("mgcsweep.go", "|| msanenabled || asanenabled {", "|| msanenabled {"),
		before("mgcsweep.go", "nalloc := uint16(s.countAlloc())", "goasanSwept(s); "),
		replace("mgc.go", "if poolcleanup != nil {", "if poolcleanup != nil && goasanKeepPools.Load() == 0 {"),
		before("mfinal.go", "fingStatus.Or(fingRunningFinalizer)", "goasanBeforeFinalizer(); "),
		before("mcleanup.go", "gcCleanups.beginRunningCleanups()", "goasanBeforeFinalizer(); "),

		replace("stack.go", "asanpoison(v, n)", "goasanStackFreed(stk)"),
		replace("stack.go", "stackfree(old)", "goasanStackCopied(old, new)"),
		after("cgocall.go", "sched.sp = *(*uintptr)(unsafe.Pointer(sched.sp + alignUp(sys.MinFrameSize, sys.StackAlign)))", "; goasanCUnwound(mp)"),
		// Looking for a span there reads the kernel's page of zeros at many addresses, which misses the cache on AMD.
		after("cgocall.go", "func cgoIsGoPointer(p unsafe.Pointer) bool {", fmt.Sprintf(" if goasanArmed && uintptr(p)-%d < %d { return false }", heap.Base, heap.End-heap.Base)),

		// The compiler leaves the first instructions of a nosplit function open to preemption.
		before("preempt.go", "up, startpc := pcdatavalue2(", `if stringslite.HasPrefix(funcname(f), "`+rtsource.Module+`/") { return false, 0 }; `),
		after("signal_unix.go", "func sigtrampgo(sig uint32, info *siginfo, ctx unsafe.Pointer) {", " if goasanCFault(sig, info, ctx) { return }"),
		before("signal_unix.go", "switch gp.sig {", "goasanFault(gp); "),

		after("proc.go", "needUnlock = false", "; goasanInitDone = true"),
		replace("proc.go", "exitHooksRun := false", "runExitHooks(0); goasanExit(0); exitHooksRun := true"),
		after("proc.go", "runExitHooks(exitCode)", "; goasanExit(exitCode)"),
		after("proc.go", "newg.parentGoid = callergp.goid", "; newg.goasanTest = callergp.goasanTest"),
		// The field goes last: some libraries know the offsets of the others.
		{"runtime2.go", regexp.MustCompile(`(?s)(\ntype g struct \{.*?\n)\}`), "${1}goasanTest unsafe.Pointer }", 1},
	},
	"syscall": {
		syscallEntry("RawSyscall6(trap, a1, a2, a3, a4, a5, a6", "trap, a1, a2, a3, a4, a5, a6"),
		syscallEntry("Syscall(trap, a1, a2, a3", "trap, a1, a2, a3, 0, 0, 0"),
		syscallEntry("Syscall6(trap, a1, a2, a3, a4, a5, a6", "trap, a1, a2, a3, a4, a5, a6"),
	},
	"testing": {
		after("testing.go", "func tRunner(t *T, fn func(t *T)) {", " t.goasanEnter()"),
		after("testing.go", "\tm.before()", "; m.goasanStart()"),
		after("fuzz.go", "func fRunner(f *F, fn func(*F)) {", " f.goasanEnter()"),
		after("benchmark.go", "func (b *B) runN(n int) {", " b.goasanEnter()"),
		after("allocs.go", "func AllocsPerRun(runs int, f func()) (avg float64) {", " goasanCountAllocs(1); defer goasanCountAllocs(-1)"),
	},
}
