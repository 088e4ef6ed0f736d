package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// TypeOf returns the core type of e: its underlying type, or the one that all of
// a type parameter's types share. It is nil if there is none.
func (a *Analysis) TypeOf(e ast.Expr) types.Type { return Core(a.Info.TypeOf(e)) }

// Core returns the core type of t, or nil.
func Core(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if _, ok := types.Unalias(t).(*types.TypeParam); !ok {
		return t.Underlying()
	}
	var core types.Type
	for _, term := range Terms(t) {
		if core != nil && !types.Identical(core, term) {
			return nil
		}
		core = term
	}
	return core
}

// Terms returns the underlying types that t may have. It may list too many for
// a constraint that intersects unions, and lists none for an unrestricted one.
func Terms(t types.Type) (terms []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Union:
		for term := range u.Terms() {
			terms = append(terms, Terms(term.Type())...)
		}
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			terms = append(terms, Terms(embedded)...)
		}
	default:
		terms = append(terms, u)
	}
	return terms
}

// Is reports whether the core type t is a T.
func Is[T types.Type](t types.Type) bool {
	_, ok := t.(T)
	return ok
}

// IsBasic reports whether the core type t is the given basic type.
func IsBasic(t types.Type, kind types.BasicKind) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Kind() == kind
}

// IsString reports whether the core type t is a string.
func IsString(t types.Type) bool { return IsBasic(t, types.String) || IsBasic(t, types.UntypedString) }

// IsAddress reports whether the core type t is a pointer, typed or not.
func IsAddress(t types.Type) bool { return Is[*types.Pointer](t) || IsBasic(t, types.UnsafePointer) }

// refers reports whether a value of core type t leads to memory that is accessed by type.
func refers(t types.Type) bool { return Is[*types.Pointer](t) || Is[*types.Slice](t) || IsString(t) }

// Elem returns what the core type t points to or holds, or nil.
func Elem(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return t.Elem()
	case *types.Slice:
		return t.Elem()
	case *types.Array:
		return t.Elem()
	}
	if IsString(t) {
		return types.Typ[types.Byte]
	}
	return nil
}

// SizeOf returns the size of t, unless it depends on a type parameter.
func (a *Analysis) SizeOf(t types.Type) (size int64, known bool) {
	if !a.isSized(t) {
		return 0, false
	}
	return a.Sizes.Sizeof(t), true
}

func (a *Analysis) isSized(t types.Type) bool {
	if sized, ok := a.sized[t]; ok {
		return sized
	}
	sized := !Is[*types.TypeParam](types.Unalias(t))
	switch u := t.Underlying().(type) {
	case *types.Array:
		sized = a.isSized(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			sized = sized && a.isSized(field.Type())
		}
	}
	a.sized[t] = sized
	return sized
}

// HasPointers reports whether a value of type t certainly holds a pointer.
func HasPointers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.String || u.Kind() == types.UnsafePointer
	case *types.Array:
		return u.Len() > 0 && HasPointers(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if HasPointers(field.Type()) {
				return true
			}
		}
		return false
	}
	return !Is[*types.TypeParam](types.Unalias(t))
}

// IsC reports whether t was declared by cgo.
func IsC(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && strings.HasPrefix(named.Obj().Name(), "_Ctype_")
}

// IsCgoName reports whether cgo made up the name.
func IsCgoName(name string) bool {
	return strings.HasPrefix(name, "_cgo") || strings.HasPrefix(name, "_Cgo") || strings.HasPrefix(name, "__cgo") ||
		strings.HasPrefix(name, "_Cfunc_") || strings.HasPrefix(name, "_C2func_") || strings.HasPrefix(name, "_Cvar_") ||
		strings.HasPrefix(name, "_Cfpvar_") || strings.HasPrefix(name, "_Cmacro_")
}

// Conversion returns the operand of e if e is a conversion.
func (a *Analysis) Conversion(e ast.Expr) (operand ast.Expr, ok bool) {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 && a.Info.Types[call.Fun].IsType() {
		return call.Args[0], true
	}
	return nil, false
}

// Builtin returns the name of the built-in or unsafe function that e calls, or "".
func (a *Analysis) Builtin(e ast.Expr) string {
	if call, ok := e.(*ast.CallExpr); ok {
		if builtin, ok := a.Object(call.Fun).(*types.Builtin); ok {
			return builtin.Name()
		}
	}
	return ""
}

// Callee returns the function or method, perhaps an interface's, that call names.
func (a *Analysis) Callee(call *ast.CallExpr) *types.Func {
	fn, _ := typeutil.Callee(a.Info, call).(*types.Func)
	if fn == nil {
		return nil
	}
	return fn.Origin()
}

// CFunction returns the name of the C function that call calls, or "".
func (a *Analysis) CFunction(call *ast.CallExpr) string {
	if fn := a.Callee(call); fn != nil {
		for _, prefix := range []string{"_Cfunc_", "_C2func_"} {
			if name, ok := strings.CutPrefix(fn.Name(), prefix); ok {
				return name
			}
		}
	}
	return ""
}

// Object returns what a plain or qualified name refers to, or nil.
func (a *Analysis) Object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return a.Info.ObjectOf(e)
	case *ast.SelectorExpr:
		if a.Info.Selections[e] == nil {
			return a.Info.Uses[e.Sel]
		}
	}
	return nil
}

// Var returns the variable that e names, or nil.
func (a *Analysis) Var(e ast.Expr) *types.Var {
	v, _ := a.Object(e).(*types.Var)
	return v
}

// Field returns the struct field that e selects, or nil.
func (a *Analysis) Field(e ast.Expr) *types.Var {
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if s := a.Info.Selections[selector]; s != nil && s.Kind() == types.FieldVal {
			return s.Obj().(*types.Var).Origin()
		}
	}
	return nil
}

// IsConstant reports whether e is a constant or nil.
func (a *Analysis) IsConstant(e ast.Expr) bool {
	tv := a.Info.Types[e]
	return tv.Value != nil || tv.IsNil()
}

// AddressOf returns x if e is &x.
func AddressOf(e ast.Expr) (x ast.Expr, ok bool) {
	if unary, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return ast.Unparen(unary.X), true
	}
	return nil, false
}

// IsGlobal reports whether v is declared at package level.
func IsGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// HasDirective reports whether a comment group has the //directive.
func HasDirective(doc *ast.CommentGroup, directive string) bool {
	if doc == nil {
		return false
	}
	for _, c := range doc.List {
		if fields := strings.Fields(c.Text); fields[0] == "//"+directive {
			return true
		}
	}
	return false
}

// Hop is an embedded field on the way to a promoted field or method.
type Hop struct {
	Field *types.Var
	Index int
	// In is the struct that holds the field.
	In *types.Struct
}

// Path returns the fields that a selection goes through, a selected field included.
func Path(s *types.Selection) (hops []Hop) {
	indexes := s.Index()
	if s.Kind() != types.FieldVal {
		indexes = indexes[:len(indexes)-1]
	}
	t := s.Recv()
	for _, i := range indexes {
		if p, ok := Core(t).(*types.Pointer); ok {
			t = p.Elem()
		}
		in, ok := Core(t).(*types.Struct)
		if !ok {
			return nil
		}
		hops = append(hops, Hop{in.Field(i), i, in})
		t = in.Field(i).Type()
	}
	return hops
}

// IsBlank reports whether e is the blank identifier.
func IsBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && name.Name == "_"
}
