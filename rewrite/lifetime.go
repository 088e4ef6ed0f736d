package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// This file finds the windows for -provoke.

func (w *walker) provokes() bool { return w.Provoke && !w.fn.nosplit && !w.fn.ignored }

// provokeOnEntry covers an address that crosses a call as a number.
func (w *walker) provokeOnEntry(signature *ast.FuncType) (statements string) {
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			if w.provokes() && name.Name != "_" && flow.IsBasic(w.TypeOf(field.Type), types.Uintptr) {
				statements += " " + w.costless(guardName+".ProvokeIfGo("+shadowName+".Uintptr("+name.Name+"))") + ";"
			}
		}
	}
	return statements
}

func (w *walker) unsafeConversion(e *ast.CallExpr, o *operand) {
	to, from := w.TypeOf(e), w.TypeOf(o.Expr)
	switch {
	case flow.Is[*types.Pointer](to):
		w.noteUnsafeLine(e)
	case flow.IsBasic(from, types.Uintptr) && !w.IsConstant(o.Expr):
		if w.noteUnsafeLine(e); w.provokes() && w.WasStoredAsNumber(o.Expr) {
			w.wrap(o, guardName+".Recalled")
		}
	case flow.IsBasic(to, types.Uintptr) && w.provokes() && w.IsKeptAsNumber(e) && types.Identical(w.Info.TypeOf(o.Expr), from):
		w.wrap(o, guardName+".Hide")
	}
}

// provokeAfterView covers a slice or string over memory whose owner it does not keep alive.
func (w *walker) provokeAfterView(view *operand) {
	if w.provokes() {
		w.wrap(view, guardName+".Viewing")
	}
}

// provokeBeforeUse covers a C pointer that was taken out of a Go struct and is now followed.
func (w *walker) provokeBeforeUse(pointer *operand) {
	t := w.TypeOf(pointer.Expr)
	if !w.provokes() || !flow.Is[*types.Pointer](t) {
		return
	}
	origin, _ := w.OriginOf(pointer.Expr)
	source := origin.Root
	if value := w.Definition(w.Var(source)); value != nil {
		source = value
	}
	if w.Field(source) == nil || flow.IsC(w.PlaceOf(source).Container) || w.PlaceOf(source).Base == nil {
		return
	}
	if sourceType := w.TypeOf(source); flow.IsBasic(sourceType, types.UnsafePointer) || flow.Is[*types.Pointer](sourceType) && flow.IsC(flow.Elem(sourceType)) {
		w.provokeAfterView(pointer)
	}
}

var descriptorParameters = []string{"fd", "s", "dirfd", "epfd", "oldfd", "a1"}

// provokeBeforeSystemCall covers a descriptor whose owner closes it when collected.
func (w *walker) provokeBeforeSystemCall(fn *types.Func, args []operand) {
	if !w.provokes() || fn.Pkg() == nil || fn.Pkg() == w.Types || !flow.IsSyscallPackage(fn.Pkg().Path()) || strings.Contains(fn.Name(), "Close") {
		return
	}
	for i, param := range slices.Collect(fn.Signature().Params().Variables()) {
		isNumber := flow.IsBasic(param.Type(), types.Int) || flow.IsBasic(param.Type(), types.Uintptr)
		if isNumber && slices.Contains(descriptorParameters, param.Name()) && !w.IsConstant(args[i].Expr) && !w.IsPointerAsNumber(args[i].Expr) {
			w.wrap(&args[i], guardName+".Provoked")
		}
	}
}
