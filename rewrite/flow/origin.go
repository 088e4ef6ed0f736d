package flow

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Origin is what a pointer or view was derived from by unsafe operations.
type Origin struct {
	// Root is the pointer that the operations start from, or a number of unknown source.
	Root ast.Expr
	// Stored is set if the derivation passes through a variable, so that Root was
	// evaluated earlier.
	Stored bool
	// Offset is the distance from Root, if Fixed.
	Offset int64
	Fixed  bool
	// SpansStruct is set if an offset or length is taken from a struct's layout,
	// which shows that the whole struct is meant.
	SpansStruct bool
}

// OriginOf traces e through conversions, pointer arithmetic, views and variables
// that are never reassigned. ok is false if nothing unsafe is on the way.
func (a *Analysis) OriginOf(e ast.Expr) (o Origin, ok bool) {
	o.Fixed = true
	const longest = 64
	for range longest {
		e = ast.Unparen(e)
		o.Root = e
		next, unsafe := a.step(e, &o)
		if next == nil {
			break
		}
		e, ok = next, ok || unsafe
	}
	return o, ok
}

// step returns the operand that e is derived from, or nil.
func (a *Analysis) step(e ast.Expr, o *Origin) (next ast.Expr, unsafe bool) {
	switch e := e.(type) {
	case *ast.Ident:
		// A number does not keep its object alive or in place, so it is not followed.
		if value := a.Definition(a.Var(e)); value != nil && !IsBasic(a.TypeOf(e), types.Uintptr) && a.isDerived(value) {
			o.Stored = true
			return value, false
		}
	case *ast.SliceExpr:
		if t := a.TypeOf(e.X); !Is[*types.Array](t) {
			a.move(o, e.Low, Elem(a.TypeOf(e)), 1)
			return e.X, false
		}
	case *ast.BinaryExpr:
		base, offset, sign := e.X, e.Y, int64(1)
		if e.Op == token.SUB {
			sign = -1
		} else if !a.IsPointerAsNumber(base) {
			base, offset = offset, base
		}
		if (e.Op == token.ADD || e.Op == token.SUB) && a.IsPointerAsNumber(base) && !a.IsPointerAsNumber(offset) {
			a.move(o, offset, types.Typ[types.Byte], sign)
			return base, true
		}
	case *ast.CallExpr:
		return a.stepCall(e, o)
	}
	return nil, false
}

func (a *Analysis) stepCall(call *ast.CallExpr, o *Origin) (next ast.Expr, unsafe bool) {
	if operand, ok := a.Conversion(call); ok {
		to, from := a.TypeOf(call), a.TypeOf(operand)
		if array, ok := call.Fun.(*ast.ParenExpr); ok {
			o.SpansStruct = o.SpansStruct || a.measuresStruct(array)
		}
		if IsAddress(to) && IsAddress(from) || IsBasic(to, types.UnsafePointer) || IsBasic(from, types.UnsafePointer) {
			return operand, IsBasic(from, types.UnsafePointer)
		}
		return nil, false
	}
	switch a.Builtin(call) {
	case "Add":
		a.move(o, call.Args[1], types.Typ[types.Byte], 1)
		return call.Args[0], true
	case "Slice", "String":
		o.SpansStruct = o.SpansStruct || a.measuresStruct(call.Args[1])
		return call.Args[0], true
	}
	return nil, false
}

// isDerived reports whether following a variable to this value can tell more than the variable itself.
func (a *Analysis) isDerived(value ast.Expr) bool {
	value = ast.Unparen(value)
	if _, isAddress := AddressOf(value); isAddress || a.Builtin(value) == "SliceData" {
		return true
	}
	if name, ok := value.(*ast.Ident); ok {
		return a.Definition(a.Var(name)) != nil
	}
	next, _ := a.step(value, new(Origin))
	return next != nil
}

func (a *Analysis) move(o *Origin, count ast.Expr, unit types.Type, sign int64) {
	if count == nil {
		return
	}
	n, isConstant := a.IntValue(count)
	size, known := a.SizeOf(unit)
	o.Offset, o.Fixed = o.Offset+sign*n*size, o.Fixed && isConstant && known
	o.SpansStruct = o.SpansStruct || a.mentions(count, "Offsetof")
}

func (a *Analysis) measuresStruct(e ast.Expr) bool {
	return a.mentions(e, "Sizeof") || a.mentions(e, "Offsetof")
}

// mentions reports whether e applies Offsetof to anything, or Sizeof to a struct,
// itself or through the constants and variables that it names.
func (a *Analysis) mentions(e ast.Expr, builtin string) bool {
	const deepest = 3
	return a.mentionsWithin(e, builtin, deepest)
}

func (a *Analysis) mentionsWithin(e ast.Expr, builtin string, depth int) bool {
	if e == nil || depth == 0 {
		return false
	}
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if a.Builtin(n) == builtin && (builtin == "Offsetof" || Is[*types.Struct](a.TypeOf(n.Args[0]))) {
				return true
			}
		case *ast.Ident:
			if a.mentionsWithin(a.constants[a.Info.Uses[n]], builtin, depth-1) || a.mentionsWithin(a.Definition(a.Var(n)), builtin, depth-1) {
				return true
			}
		}
	}
	return false
}

// IsPointerAsNumber reports whether e is uintptr(pointer), perhaps with an offset.
func (a *Analysis) IsPointerAsNumber(e ast.Expr) bool {
	e = ast.Unparen(e)
	if sum, ok := e.(*ast.BinaryExpr); ok {
		return (sum.Op == token.ADD || sum.Op == token.SUB) && a.IsPointerAsNumber(sum.X) != a.IsPointerAsNumber(sum.Y)
	}
	operand, ok := a.Conversion(e)
	return ok && IsBasic(a.TypeOf(e), types.Uintptr) && IsBasic(a.TypeOf(operand), types.UnsafePointer)
}

// NearestVariable returns the first variable on the way from e to its origin, or nil.
func (a *Analysis) NearestVariable(e ast.Expr) ast.Expr {
	for e != nil {
		if e = ast.Unparen(e); a.Var(e) != nil {
			return e
		}
		e, _ = a.step(e, new(Origin))
	}
	return nil
}
