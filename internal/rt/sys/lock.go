package sys

// CompareAndSwap atomically replaces *p with to if it holds from.
//
//go:noescape
func CompareAndSwap(p *uintptr, from, to uintptr) bool

// Load reads *p with acquire ordering.
//
//go:noescape
func Load(p *uintptr) uintptr

// Store writes *p with release ordering.
//
//go:noescape
func Store(p *uintptr, value uintptr)

// Add atomically adds delta to *p and returns the sum.
//
//go:nosplit
func Add(p *uintptr, delta uintptr) uintptr {
	for {
		if old := Load(p); CompareAndSwap(p, old, old+delta) {
			return old + delta
		}
	}
}

// Lock is a spin lock. Goroutines may hold it only in nosplit code, which the
// patched scheduler never preempts.
type Lock struct{ held uintptr }

// Acquire takes the lock.
//
//go:nosplit
func (l *Lock) Acquire() {
	for tries := 0; !CompareAndSwap(&l.held, 0, 1); {
		for Load(&l.held) != 0 {
			if tries++; tries > 200 {
				Syscall(SysSchedYield, 0, 0, 0, 0, 0, 0)
			}
		}
	}
}

// Release frees the lock.
//
//go:nosplit
func (l *Lock) Release() { Store(&l.held, 0) }
