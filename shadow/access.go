package shadow

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
)

// Rewritten code uses these names, since the program may have shadowed the usual ones.
type (
	// Pointer is unsafe.Pointer.
	Pointer = unsafe.Pointer
	// Int is int.
	Int = int
	// Uintptr is uintptr.
	Uintptr = uintptr
)

// Done is the result of a check that stands as a statement.
type Done = struct{}

// free hides code from the inliner's budget. This package is compiled with it
// declared as a coverage variable, and an assignment to one of those costs
// nothing, whatever its right side. That keeps every check below the cost
// that is inlined even into the largest functions. It has no bytes to store.
// The compiler wants such a package to have an initializer.
var free = [1]Done{}

// Discard turns a check that returns its operand into a statement.
func Discard[T any](T) (_ Done) { return }

// After runs checks that must follow the call that gives v.
func After[T any](v T, _ Done) T { return v }

// The digit in a name is how many shadow bytes the check loads at once: the
// most granules that the access can touch. Anything but zeros goes to the
// slow path, which is exact. The bodies repeat because each level of nested
// inlining would leave a no-op instruction in the fast path.

// Check1 checks an access that lies in one granule.
func Check1(p Pointer, site Site) (_ Done) {
	if *(*uint8)(unsafe.Add(nil, uintptr(p)>>3+Offset)) != 0 {
		free[0] = Slow(p, site)
	}
	return
}

// Check2 checks an access that lies in two granules.
func Check2(p Pointer, site Site) (_ Done) {
	if *(*uint16)(unsafe.Add(nil, uintptr(p)>>3+Offset)) != 0 {
		free[0] = Slow(p, site)
	}
	return
}

// Check checks an access of any size, and its alignment if the site says so.
// Once site is a constant the test folds to one load and one shift.
//
//go:nosplit
func Check(p Pointer, site Site) (_ Done) {
	free[0] = slowIf(site>>SizeShift > 7*Granule ||
		*(*uintptr)(unsafe.Add(nil, uintptr(p)>>3+Offset))<<((63-((uintptr(p)&(^site&Aligned/Aligned*7)+site>>SizeShift-1)|7))&63)|
			uintptr(p)&(site&Aligned/Aligned*7) != 0, p, site)
	return
}

// slowIf takes its condition as an argument, where free hides it.
func slowIf(suspect bool, p Pointer, site Site) (_ Done) {
	if suspect {
		free[0] = Slow(p, site)
	}
	return
}

// The fields of one struct share the shift of its address. Granules count from
// the one in which p+offset would lie if p were aligned.

// Field1 is Check1 at a constant offset from p.
func Field1(p Pointer, offset uintptr, site Site) (_ Done) {
	if *(*uint8)(unsafe.Add(nil, uintptr(p)>>3+offset>>3+Offset)) != 0 {
		free[0] = Slow(unsafe.Add(p, offset), site)
	}
	return
}

// Field2 is Check2 at a constant offset from p.
func Field2(p Pointer, offset uintptr, site Site) (_ Done) {
	if *(*uint16)(unsafe.Add(nil, uintptr(p)>>3+offset>>3+Offset)) != 0 {
		free[0] = Slow(unsafe.Add(p, offset), site)
	}
	return
}

// At1 is Check1 inside an expression.
func At1[T any](p *T, site Site) *T {
	if *(*uint8)(unsafe.Add(nil, uintptr(Pointer(p))>>3+Offset)) != 0 {
		hiddenSlow(Pointer(p), site)
	}
	return p
}

// At2 is Check2 inside an expression.
func At2[T any](p *T, site Site) *T {
	if *(*uint16)(unsafe.Add(nil, uintptr(Pointer(p))>>3+Offset)) != 0 {
		hiddenSlow(Pointer(p), site)
	}
	return p
}

// The lean forms trade a no-op or two for a smaller share of the inlining
// budget, so that a small function stays inlinable.

// Lean1 is the lean Check1.
func Lean1(p Pointer, site Site) (_ Done) {
	free[0] = Check1(p, site)
	return
}

// Lean2 is the lean Check2.
func Lean2(p Pointer, site Site) (_ Done) {
	free[0] = Check2(p, site)
	return
}

// AtLean1 is the lean At1.
func AtLean1[T any](p *T, site Site) *T {
	Lean1(Pointer(p), site)
	return p
}

// AtLean2 is the lean At2.
func AtLean2[T any](p *T, site Site) *T {
	Lean2(Pointer(p), site)
	return p
}

// At is Check inside an expression.
func At[T any](p *T, site Site) *T {
	hiddenCheck(Pointer(p), site)
	return p
}

// AtSized is At for a type whose size the rewriter cannot know.
func AtSized[T any](p *T, site Site) *T {
	hiddenCheck(Pointer(p), unsafe.Sizeof(*p)<<SizeShift|site)
	return p
}

// AtOffset checks the access at offset bytes from p, and does not panic if p is nil.
func AtOffset[T any](p *T, offset uintptr, site Site) *T {
	hiddenOffset(Pointer(p), offset, site)
	return p
}

func hiddenOffset(p Pointer, offset uintptr, site Site) { free[0] = ifNotNil(p, offset, site) }

func ifNotNil(p Pointer, offset uintptr, site Site) (_ Done) {
	if p != nil {
		free[0] = Check(unsafe.Add(p, offset), site)
	}
	return
}

// Generic code is compiled in the user's package, where free is not free.
func hiddenSlow(p Pointer, site Site)  { free[0] = Slow(p, site) }
func hiddenCheck(p Pointer, site Site) { free[0] = Check(p, site) }

// Slow is the exact check. It is nosplit because a grown stack would move the memory it asks about.
//
//go:nosplit
//go:noinline
func Slow(p Pointer, site Site) (_ Done) {
	addr, size := uintptr(p), site>>SizeShift
	if !cleanShort(addr, size) && !Clean(addr, size) || site&Aligned != 0 && addr%Granule != 0 {
		// An argument's home is the bottom of the caller's frame.
		host.Tool.BadAccess(addr, size, site, uintptr(Pointer(&p)))
	}
	return
}
