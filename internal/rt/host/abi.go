package host

// This file is compiled twice, here and inside the Go runtime, so that both
// sides agree on the tables through which they call each other.

// goasanStacks locates the stacks of one thread; fields that do not apply are 0.
type goasanStacks struct {
	Lo, Hi             uintptr // the goroutine
	SystemLo, SystemHi uintptr // the thread
	CallFP, CallSP     uintptr // the Go frame that called into C
	InRuntime          bool    // the thread is Go's and is not in a cgo call
}

// goasanSyscall is a system call that Go code is about to make.
type goasanSyscall struct {
	Number               uintptr
	Args                 [6]uintptr
	StackLo, SP, StackHi uintptr
	// The first buffer that is wrong, if Size is not 0.
	Addr, Size, Site, Bad uintptr
	Reason                byte
	// Done is set if the call has been made on the caller's behalf.
	Done   bool
	Result uintptr
}

// goasanRuntime is what the Go runtime does for goasan.
type goasanRuntime struct {
	Getenv     func(name string) string
	PageSize   func() uintptr
	Stacks     func(g uintptr) goasanStacks // nosplit; g may be any thread's, or 0
	Thread     func() uintptr               // nosplit; a small number
	Goroutine  func() (id uintptr)
	CanCallGo  func(g uintptr) bool // nosplit; whether a callback from C would run now
	CallC      func(function, argument uintptr)
	Exclusive  func(run func()) // one at a time, and no stack shrinks meanwhile
	MainPC     func() uintptr   // an address in runtime.main
	FaultStack func(pcs []uintptr) int
	Frames     func(pc uintptr, visit func(function, file string, line int)) (isGo bool)

	Slot       func(addr uintptr) (start, end uintptr, onStack bool) // nosplit
	Sections   func() (text, readOnly, data, end uintptr)            // where each starts
	Type       func(id uint32) (name string, size uintptr)           // of the elements, for an array
	StringType func() uint32                                         // the id of the bytes of a string

	CanProvoke  func() bool
	MoveStack   func() (oldLo, oldHi uintptr)
	Collect     func()
	InFinalizer func() bool // nosplit
	ScanCost    func() (bytes uintptr)

	CollectQuietly func() // frees garbage but runs no finalizer
	StopTheWorld   func(run func())
	LiveMemory     func(ownDepth uintptr, visit func(lo, hi uintptr))
	IdleStacks     func(visit func(lo, hi uintptr))

	TestName func() string
	FailTest func(report func() string) (fuzzing bool)
	EndTests func() // prints the failure and writes profiles
}

// goasanTool is what goasan does for the Go runtime and for its own lower layers.
type goasanTool struct {
	MapShadow func()
	Start     func()
	Exit      func(status int, callerSP uintptr)

	SpanMade  func(base, size, slotSize uintptr)
	Allocated func(addr, size, slotEnd, callers uintptr, typeID uint32)
	Swept     func(addr, size uintptr)

	StackMade   func(lo, size uintptr)
	StackFreed  func(lo, size uintptr)
	StackCopied func(oldHi, newHi, size uintptr)
	CUnwound    func(lo, sp uintptr)

	Fault  func(addr uintptr)
	CFault func(addr uintptr) (handler uintptr)

	InspectSyscall func(*goasanSyscall) (needsAttention bool) // on the system stack
	AttendSyscall  func(*goasanSyscall)

	BadAccess   func(addr, size, site, callerSP uintptr)
	InOneObject func(addr, size uintptr) bool
}
