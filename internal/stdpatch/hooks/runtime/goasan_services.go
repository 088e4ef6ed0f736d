//go:build goasan_hooks

package runtime

import (
	"internal/abi"
	"unsafe"
)

//go:linkname goasanServices goasan_runtime
var goasanServices = goasanRuntime{
	Getenv:     gogetenv,
	PageSize:   goasanPageSize,
	Stacks:     goasanStacksOf,
	Thread:     goasanThread,
	Goroutine:  goasanGoroutine,
	CanCallGo:  goasanCanCallGo,
	CallC:      goasanCallC,
	Exclusive:  goasanExclusive,
	MainPC:     goasanMainPC,
	FaultStack: goasanFaultStack,
	Frames:     goasanFrames,

	Slot:       goasanSlot,
	Sections:   goasanSections,
	Type:       goasanType,
	StringType: goasanStringType,

	CanProvoke:  goasanCanProvoke,
	MoveStack:   goasanMoveStack,
	Collect:     goasanCollect,
	InFinalizer: goasanInFinalizer,
	ScanCost:    goasanScanCost,

	CollectQuietly: goasanCollectQuietly,
	StopTheWorld:   goasanStopTheWorld,
	LiveMemory:     goasanLiveMemory,
	IdleStacks:     goasanIdleStacks,

	TestName: goasanTestName,
	FailTest: goasanFailTest,
	EndTests: goasanEndTests,
}

func goasanPageSize() uintptr  { return physPageSize }
func goasanGoroutine() uintptr { return uintptr(getg().goid) }
func goasanMainPC() uintptr    { return abi.FuncPCABIInternal(main) }
func goasanStringType() uint32 { return goasanTypeID(abi.TypeFor[goasanStringByte]()) }
func goasanScanCost() uintptr  { return uintptr(gcController.heapScan.Load()) }

//go:nosplit
func goasanThread() uintptr { return uintptr(getg().m.id) }

func goasanSections() (text, readOnly, data, end uintptr) {
	md := &firstmoduledata
	return md.text, md.etext, min(md.noptrdata, md.data), md.end
}

func goasanCallC(function, argument uintptr) { cgocall(add(nil, function), add(nil, argument)) }

//go:nosplit
func goasanCanCallGo(addr uintptr) bool {
	if goasanPid == 0 || getpid() != goasanPid {
		return false
	}
	if addr == 0 {
		return goasanInitDone
	}
	gp := guintptr(addr).ptr()
	if gp != gp.m.g0 || !gp.m.incgo {
		return gp == gp.m.g0 && gp.m.isExtraInC && goasanInitDone
	}
	gp.m.curg.nocgocallback = false
	return true
}

var goasanExclusion uint32 = 1

func goasanExclusive(run func()) {
	semacquire(&goasanExclusion)
	if raceenabled {
		raceacquire(unsafe.Pointer(&goasanExclusion))
	}
	debug.gcshrinkstackoff++
	run()
	debug.gcshrinkstackoff--
	if raceenabled {
		racerelease(unsafe.Pointer(&goasanExclusion))
	}
	semrelease(&goasanExclusion)
}

// goasanTesting is filled in by package testing. A test is a *testing.common,
// which each goroutine inherits from the one that starts it.
var goasanTesting struct {
	name func(test unsafe.Pointer) string
	fail func(test unsafe.Pointer, report func() string) (fuzzing bool)
	end  func(test unsafe.Pointer)
}

//go:linkname goasanStartTests
func goasanStartTests(name func(unsafe.Pointer) string, fail func(unsafe.Pointer, func() string) bool, end func(unsafe.Pointer)) {
	goasanTesting.name, goasanTesting.fail, goasanTesting.end = name, fail, end
}

//go:linkname goasanEnterTest
func goasanEnterTest(test unsafe.Pointer) { getg().goasanTest = test }

//go:linkname goasanCountAllocs
func goasanCountAllocs(delta int32) { goasanCountingAllocs.Add(delta) }

func goasanTestName() string {
	if goasanTesting.name == nil {
		return ""
	}
	return goasanTesting.name(getg().goasanTest)
}

func goasanFailTest(report func() string) bool {
	gp := getg()
	fuzzing := goasanTesting.fail != nil && goasanTesting.fail(gp.goasanTest, report)
	if fuzzing {
		gp.paniconfault = true // a crash would lose the report
	}
	return fuzzing
}

func goasanEndTests() {
	if goasanTesting.end != nil {
		goasanTesting.end(getg().goasanTest)
	}
}
