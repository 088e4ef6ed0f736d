//go:build goasan_hooks

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

var (
	// goasanKeepPools spares sync.Pool, whose refills would change allocation counts.
	goasanKeepPools atomic.Int32
	// goasanCountingAllocs is set inside testing.AllocsPerRun.
	goasanCountingAllocs atomic.Int32
	// goasanStalledAt is one more than the count of finished finalizers when waiting for them last timed out.
	goasanStalledAt atomic.Uint64
	goasanExiting   atomic.Bool
)

func goasanInFinalizer() bool {
	gp := getg()
	return gp == fing || gp.runningCleanups.Load()
}

func goasanCanProvoke() bool {
	gp := getg()
	return gp == gp.m.curg && gp.syscallsp == 0 && gp.stackguard0 != stackFork && !gp.throwsplit && canPreemptM(gp.m) &&
		memstats.enablegc && gp.bubble == nil && !goasanInFinalizer() && goasanCountingAllocs.Load() == 0
}

// goasanCollect collects until no more finalizers come due, since one may release the owner of the next.
func goasanCollect() {
	for round := 0; round < 3 && gcController.gcPercent.Load() >= 0; round++ {
		_, before := goasanFinalizerCounts()
		goasanKeepPools.Add(1)
		GC()
		goasanKeepPools.Add(-1)
		if goasanAwaitFinalizers() == before {
			return
		}
	}
}

func goasanFinalizerCounts() (queued, executed uint64) {
	queued, executed = finReadQueueStats()
	lock(&allpLock)
	cleanupsQueued, cleanupsExecuted := gcCleanups.readQueueStats()
	unlock(&allpLock)
	return queued + cleanupsQueued, executed + cleanupsExecuted
}

// goasanAwaitFinalizers gives up on a finalizer that blocks, perhaps on a lock
// that the caller holds, and does not wait for the same one again.
func goasanAwaitFinalizers() (executed uint64) {
	const patience = 100e6
	for start, spins := nanotime(), 0; ; spins++ {
		queued, executed := goasanFinalizerCounts()
		if executed >= queued || goasanStalledAt.Load() == executed+1 {
			return executed
		}
		if nanotime()-start > patience {
			goasanStalledAt.Store(executed + 1)
			return executed
		}
		if spins < 100 {
			Gosched()
		} else {
			timeSleep(200e3)
		}
	}
}

// goasanBeforeFinalizer holds finalizers and cleanups back during the leak scan.
// Their objects stay reachable from the queue, so what they would free is no leak.
func goasanBeforeFinalizer() {
	if goasanExiting.Load() {
		gopark(nil, nil, waitReasonFinalizerWait, traceBlockForever, 1)
	}
}

func goasanCollectQuietly() {
	goasanExiting.Store(true)
	GC()
}

func goasanStopTheWorld(run func()) {
	stopped := stopTheWorld(stwReadMemStats)
	run()
	startTheWorld(stopped)
}

// goasanLiveMemory visits the heap's objects and the used part of each stack;
// of the caller's own, only the top ownDepth bytes.
func goasanLiveMemory(ownDepth uintptr, visit func(lo, hi uintptr)) {
	for _, s := range mheap_.allspans {
		for i := uintptr(0); s.state.get() == mSpanInUse && !s.isUserArenaChunk && i < uintptr(s.nelems); i++ {
			if lo := s.base() + i*s.elemsize; !s.isFree(i) && !goasanIsProcessor(lo, s.elemsize) {
				visit(lo, lo+s.elemsize)
			}
		}
	}
	forEachGRace(func(gp *g) {
		switch {
		case gp == getg():
			// visit may move this stack.
			for offset := ownDepth; offset > 0; offset -= 8 {
				goasanStackWord = *(*uintptr)(add(nil, gp.stack.hi-offset))
				visit(uintptr(unsafe.Pointer(&goasanStackWord)), uintptr(unsafe.Pointer(&goasanStackWord))+8)
			}
		case readgstatus(gp) == _Gdead || gp.stack.lo == 0:
		case gp.syscallsp != 0:
			visit(gp.syscallsp, gp.stack.hi)
		default:
			visit(max(gp.sched.sp, gp.stack.lo), gp.stack.hi)
		}
	})
}

var goasanStackWord uintptr

// goasanIsProcessor spots a p, whose write barrier buffer is full of stale pointers.
func goasanIsProcessor(lo, size uintptr) bool {
	for i := 0; size >= unsafe.Sizeof(p{}) && i < len(allp); i++ {
		if uintptr(unsafe.Pointer(allp[i]))-lo < size {
			return true
		}
	}
	return false
}

func goasanIdleStacks(visit func(lo, hi uintptr)) {
	for mp := (*m)(atomic.Loadp(unsafe.Pointer(&allm))); mp != nil; mp = mp.alllink {
		if !mp.isextra && mp.ncgo == 0 {
			visit(mp.g0.stack.lo, mp.g0.stack.hi)
		}
	}
}
