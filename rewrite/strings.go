package rewrite

import (
	"go/ast"
	"go/types"

	"github.com/goasan/goasan/rewrite/flow"
)

// This file follows the ways in which unsafe code turns strings into bytes and back.

func (w *walker) afterUnsafeCall(o *operand, name string, call *ast.CallExpr) {
	if name == "Add" || name == "Slice" || name == "String" {
		w.noteUnsafeLine(call)
	}
	switch name {
	case "Slice":
		w.provokeAfterView(o)
	case "String":
		w.provokeAfterView(o)
		w.lend(o)
	case "StringData":
		if !w.IsConstant(call.Args[0]) && (w.Strings || w.MayBeWritten(call)) {
			w.view(o)
		}
	}
}

func (w *walker) lend(o *operand) {
	if w.Strings && !w.fn.nosplit && !w.isIgnored(o.Expr) {
		w.wrap(o, guardName+".Lend")
	}
}

func (w *walker) view(o *operand) {
	if !w.fn.nosplit && !w.isIgnored(o.Expr) {
		w.wrap(o, guardName+".Viewed")
	}
}

// afterHeaderCast handles *(*string)(unsafe.Pointer(&bytes)) and its reverse.
func (w *walker) afterHeaderCast(o *operand, e *ast.StarExpr) {
	t := w.TypeOf(e)
	if !flow.IsString(t) && !flow.Is[*types.Slice](t) {
		return
	}
	origin, isUnsafe := w.OriginOf(e.X)
	from := flow.Core(flow.Elem(w.TypeOf(origin.Root)))
	if !isUnsafe || from == nil || !origin.Fixed || origin.Offset != 0 {
		return
	}
	switch {
	case flow.IsString(t) && flow.Is[*types.Slice](from):
		w.lend(o)
	case flow.IsString(t), flow.Is[*types.Slice](from):
	case isBytes(t) && (w.Strings || w.MayBeWritten(e)): // made from a string, or from a header that may describe one
		w.view(o)
	}
}

// afterHeaderPointer handles (*reflect.StringHeader)(unsafe.Pointer(&s)) in a function that makes bytes of it.
func (w *walker) afterHeaderPointer(o *operand, e *ast.CallExpr, operand ast.Expr) {
	if !w.fn.returnsBytes || w.fn.nosplit || !flow.IsBasic(w.TypeOf(operand), types.UnsafePointer) || !flow.Is[*types.Struct](flow.Core(flow.Elem(w.TypeOf(e)))) {
		return
	}
	origin, _ := w.OriginOf(e)
	if s, isAddress := flow.AddressOf(origin.Root); isAddress && origin.Fixed && origin.Offset == 0 && w.Var(s) != nil && flow.IsString(w.TypeOf(s)) && !w.isIgnored(e) {
		w.wrap(o, guardName+".ViewedHeader")
	}
}
