package rewrite

import (
	"go/ast"
	"go/types"

	"github.com/goasan/goasan/rewrite/flow"
)

func (w *walker) call(e *ast.CallExpr) {
	if operand, ok := w.Conversion(e); ok {
		w.conversion(e, operand)
		return
	}
	switch name := w.Builtin(e); name {
	case "Sizeof", "Offsetof", "Alignof": // not evaluated, even where not constant
	case "Add", "Slice", "String", "SliceData", "StringData":
		o := w.visit(e, func() { w.loadAll(e.Args) })
		w.afterUnsafeCall(&o, name, e)
	default:
		w.operation(e, func() effect {
			w.callOperands(e)
			return w.effectOf(e)
		})
	}
}

func (w *walker) effectOf(call *ast.CallExpr) effect {
	switch name := w.Builtin(call); {
	case name == "copy", name == "clear", name == "recover", name == "delete":
		return writes
	case name == "append":
		w.memory.stored()
		return computes
	case name != "", w.IsArithmetic(call):
		return computes
	case w.IsQuiet(call):
		return writes
	}
	return anything
}

// callOperands visits what is evaluated before a call, and checks what the call
// will touch if the callee has no checks of its own.
func (w *walker) callOperands(call *ast.CallExpr) {
	if name := w.Builtin(call); name != "" {
		w.builtin(call, name)
		return
	}
	fn := w.Callee(call)
	if fn != nil && fn.Name() == "_cgoCheckPointer" {
		return // cgo's own check names an array to bound a pointer, not to read it
	}
	w.load(call.Fun)
	args := make([]operand, len(call.Args))
	for i, arg := range call.Args {
		if x, isAddress := flow.AddressOf(arg); isAddress && i == 0 && isAtomic(fn) {
			w.expression(x, atomicUse(fn))
			args[i] = operand{arg, true, w.eval.calls}
		} else {
			args[i] = w.operand(arg)
		}
	}
	if name := w.CFunction(call); name != "" {
		w.cCall(call, name, args)
	} else if fn != nil && (len(args) != 1 || !flow.Is[*types.Tuple](w.Info.TypeOf(call.Args[0]))) {
		w.libraryCall(call, fn, args)
	}
}

func (w *walker) builtin(call *ast.CallExpr, name string) {
	if (name == "len" || name == "cap") && len(call.Args) == 1 {
		w.container(call.Args[0])
		return
	}
	args := make([]operand, len(call.Args))
	for i, arg := range call.Args {
		if i == 1 && name == "append" && w.Builtin(arg) == "make" {
			// The compiler extends the slice in place, unless the make is moved away.
			w.loadAll(arg.(*ast.CallExpr).Args)
			args[i] = operand{arg, false, w.eval.calls}
		} else {
			args[i] = w.operand(arg)
		}
	}
	switch {
	case len(args) == 0 || flow.Is[*types.Tuple](w.Info.TypeOf(call.Args[0])):
	case name == "copy":
		w.spanLike(&args[1], false, "First", args[0].Expr)
		w.spanLike(&args[0], true, "First", args[1].Expr)
	case name == "clear":
		w.whole(&args[0], true)
	case name == "append" && call.Ellipsis.IsValid():
		w.whole(&args[1], false)
		w.spanLike(&args[0], true, "Room", args[1].Expr)
	case name == "append" && len(args) > 1:
		w.span(&args[0], true, "Room", itoa(len(args)-1))
	case name == "delete":
		w.readString(&args[1])
	case name == "min", name == "max", name == "print", name == "println":
		for i := range args {
			w.readString(&args[i])
		}
	}
}

func (w *walker) conversion(e *ast.CallExpr, operandExpr ast.Expr) {
	to, from := w.TypeOf(e), w.TypeOf(operandExpr)
	visit := func() effect {
		o := w.operand(operandExpr)
		switch {
		case flow.IsString(to) != flow.IsString(from) && w.isSpan(e) && w.isSpan(operandExpr):
			w.whole(&o, false)
		case flow.Is[*types.Array](to) && flow.Is[*types.Slice](from):
			w.span(&o, false, "First", itoa(to.(*types.Array).Len()))
		case flow.IsBasic(to, types.UnsafePointer) || flow.IsBasic(from, types.UnsafePointer):
			w.unsafeConversion(e, &o)
		}
		return computes
	}
	inner, isCall := ast.Unparen(operandExpr).(*ast.CallExpr)
	switch {
	case flow.IsString(from) && flow.Is[*types.Slice](to):
		w.operation(e, visit)
	case isCall && flow.IsBasic(to, types.UnsafePointer) && flow.IsBasic(from, types.Uintptr) && w.Callee(inner) != nil && w.Callee(inner).Pkg() != nil && w.Callee(inner).Pkg().Path() == "reflect":
		// The number that reflect returns must become a pointer at once, so the two stay together.
		w.noteUnsafeLine(e)
		w.operation(e, func() effect {
			w.callOperands(inner)
			return anything
		})
	default:
		o := w.visit(e, func() { visit() })
		w.afterHeaderPointer(&o, e, operandExpr)
	}
}
