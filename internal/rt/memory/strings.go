package memory

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Freeze makes writes to the object at addr errors, if the runtime allocated
// it as a string. A string that was made over a buffer stays writable.
func Freeze(addr uintptr) {
	if !shadow.InGoHeap(addr) || shadow.StateAt(addr) >= shadow.Granule {
		return
	}
	if o, ok := ObjectAt(addr); ok && o.Live && o.TypeID == host.Go.StringType() {
		shadow.Watch(o.Start, o.Size, shadow.StringBytes)
	}
}

// Thaw undoes Freeze for the granules of a range, so that C reads it at full speed.
//
//go:nosplit
func Thaw(addr uintptr) {
	for ; shadow.StateAt(addr).Watch() == shadow.StringBytes; addr += shadow.Granule {
		*sys.Byte(shadow.Of(addr)) = byte(shadow.StateAt(addr).Valid() % shadow.Granule)
	}
}

// Loan is a zero-copy string that was given a private copy of its bytes, so
// that each use can be compared with the buffer it stands for.
type Loan struct {
	Copy, Size uintptr
	Source     unsafe.Pointer // keeps the buffer alive, as the string would have
	Made       trace.ID
}

// Copies are never freed, since nothing tells when a string dies.
const (
	loanArea    = heap.End
	loanBytes   = 256 << 20
	maxLoans    = 1 << 16
	maxLoanSize = 64 << 10
)

// Readers take no lock and allocate nothing.
var loans struct {
	count, used uintptr
	all         *[maxLoans]Loan
}

// Lend returns a watched copy of size bytes at source, or source itself when
// no copy can stand in for it.
func Lend(source unsafe.Pointer, size uintptr, made trace.ID) (lent unsafe.Pointer) {
	addr := uintptr(source)
	_, end, _ := host.Go.Slot(addr)
	if end == 0 || size == 0 || size > maxLoanSize || !shadow.Clean(addr, size) {
		return source
	}
	// The source is on the heap, so hiding it from escape analysis is safe.
	loan := &Loan{Size: size, Source: unsafe.Add(nil, addr), Made: made}
	if host.Go.Exclusive(loan.add); loan.Copy == 0 {
		return source
	}
	return unsafe.Add(nil, loan.Copy)
}

func (l *Loan) add() {
	if loans.all == nil && sys.MapAnon(loanArea, loanBytes, sys.ProtReadWrite, sys.MapFixedNoReplace|sys.MapNoReserve) == 0 {
		loans.all = new([maxLoans]Loan)
	}
	if loans.all == nil || loans.used+l.Size+2*shadow.Granule > loanBytes || loans.count == maxLoans {
		return
	}
	l.Copy = loanArea + loans.used
	copy(sys.Bytes(l.Copy, l.Size), unsafe.Slice((*byte)(l.Source), l.Size))
	shadow.Watch(l.Copy, l.Size, shadow.LentCopy)
	loans.all[loans.count] = *l
	loans.used += sys.AlignUp(l.Size, shadow.Granule) + shadow.Granule
	sys.Store(&loans.count, loans.count+1)
}

// IsLent reports whether addr lies in a copy made by Lend.
//
//go:nosplit
func IsLent(addr uintptr) bool { return addr-loanArea < loans.used }

// LoanAt returns the loan whose copy holds addr, which IsLent.
func LoanAt(addr uintptr) Loan {
	lo, hi := uintptr(0), sys.Load(&loans.count)
	for hi-lo > 1 {
		if middle := (lo + hi) / 2; loans.all[middle].Copy <= addr {
			lo = middle
		} else {
			hi = middle
		}
	}
	return loans.all[lo]
}

// Original returns the place in the buffer that addr in the copy stands for.
func (l Loan) Original(addr uintptr) unsafe.Pointer {
	return unsafe.Add(l.Source, min(addr-l.Copy, l.Size-1))
}

// Changed reports whether the buffer no longer matches the given part of the copy.
func (l Loan) Changed(addr, size uintptr) bool {
	size = min(size, l.Size-min(l.Size, addr-l.Copy))
	return sys.String(addr, size) != unsafe.String((*byte)(l.Original(addr)), size)
}
