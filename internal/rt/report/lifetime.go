package report

import (
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/provoke"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/internal/rt/trace"
)

const hiddenPointerFix = "Keep it in an unsafe.Pointer, pin it with runtime.Pinner"

func ranInFinalizer(stack []uintptr) bool {
	for _, frame := range symbolize(stack) {
		if frame.function == "runtime.runFinalizers" || frame.function == "runtime.runCleanups" {
			return true
		}
	}
	return false
}

// afterUse names the line of the access in Go, where a KeepAlive belongs.
func (f *Finding) afterUse() string {
	for _, frame := range symbolize(f.Stack) {
		if frame.isGo && frame.isUsers() {
			return "after " + frame.position()
		}
	}
	return "after its last use"
}

func (f *Finding) explainEarlyFinalizer(what string) {
	f.relate("-provoke ran the collector here, past the last use of the owner", provoke.LastCollection().PCs())
	f.Hint = "A finalizer or cleanup " + what + ", because nothing referred to its owner any more. " +
		"Add runtime.KeepAlive(owner) " + f.afterUse() + "."
}

func (f *Finding) explainCollected(addr uintptr) {
	if o, ok := memory.ObjectAt(addr); ok {
		f.relate("its address became a uintptr here", provoke.HiddenAt(o.Start, o.Size).PCs())
	} else {
		f.Where = text.Hex(addr) + " is located in Go heap memory that the collector has freed"
	}
	f.relate("-provoke ran the collector here", provoke.LastCollection().PCs())
	f.Hint = "The collector does not follow a uintptr or C memory, so it freed the object. " +
		hiddenPointerFix + ", or add runtime.KeepAlive " + f.afterUse() + "."
}

func (f *Finding) describeOldStack(addr uintptr) {
	f.Where = text.Hex(addr) + " is located in a stack that its goroutine has left: the stack moved, or the goroutine ended"
	if move, ok := provoke.MoveOf(addr); ok {
		f.relate("its address became a uintptr here", provoke.HiddenAt(move.Lo, move.Hi-move.Lo).PCs())
		f.relate("-provoke moved the stack here", move.Stack.PCs())
	}
	f.Hint = "Stacks move at function calls, and a uintptr is not updated. " +
		hiddenPointerFix + ", or convert it only in the argument list of the system call."
}

// ClosedDescriptor reports the use of a descriptor that a finalizer has closed.
// The caller is exclusive.
func ClosedDescriptor(fd uintptr, used, closed trace.ID) {
	f := &Finding{Kind: "use-after-gc", Action: "system call on descriptor " + text.Decimal(fd), Stack: used.PCs()}
	f.relate("closed here", closed.PCs())
	f.explainEarlyFinalizer("closed the descriptor")
	f.Emit()
}
