package flow

import (
	"go/ast"
	"go/constant"
	"go/types"
)

// Place is where the memory named by an addressable expression lies: in a
// variable, or behind the last pointer or slice on the way to it.
type Place struct {
	// At most one of these three is set; none for a temporary value.
	Var      *types.Var
	Base     ast.Expr   // a pointer, slice or string
	Embedded *types.Var // an embedded pointer that the source does not spell out
	// Root is the expression of the variable, if Var is set.
	Root ast.Expr
	// Container is the type of the variable, or of what the pointer or slice refers to.
	Container types.Type
	// Offset is the distance from the start of the variable or from Base, if Fixed.
	Offset int64
	Fixed  bool
}

// PlaceOf locates e.
func (a *Analysis) PlaceOf(e ast.Expr) Place {
	e = ast.Unparen(e)
	if v := a.Var(e); v != nil && IsCgoName(v.Name()) && IsGlobal(v) && a.Info.TypeOf(e) != v.Type() {
		return Place{} // C.variable in source that cgo has not expanded; it is whole and static
	} else if v != nil {
		return Place{Var: v, Root: e, Container: v.Type(), Fixed: true}
	}
	switch e := e.(type) {
	case *ast.StarExpr:
		return a.Behind(e.X)
	case *ast.SelectorExpr:
		if s := a.Info.Selections[e]; s != nil && s.Kind() == types.FieldVal {
			return a.PlaceAlong(e.X, Path(s))
		}
	case *ast.IndexExpr:
		t := a.TypeOf(e.X)
		if Elem(t) == nil {
			break
		}
		p := a.Behind(e.X)
		if Is[*types.Array](t) {
			p = a.PlaceOf(e.X)
		}
		index, isConstant := a.IntValue(e.Index)
		size, known := a.SizeOf(a.Info.TypeOf(e))
		p.Offset, p.Fixed = p.Offset+index*size, p.Fixed && isConstant && known
		return p
	}
	return Place{}
}

// Behind is the place that a pointer, slice or string refers to.
func (a *Analysis) Behind(base ast.Expr) Place {
	container := Elem(a.TypeOf(base))
	if container == nil {
		return Place{}
	}
	return Place{Base: base, Container: container, Fixed: true}
}

// PlaceAlong locates the field reached from x through hops.
func (a *Analysis) PlaceAlong(x ast.Expr, hops []Hop) Place {
	var p Place
	if Is[*types.Pointer](a.TypeOf(x)) {
		p = a.Behind(x)
	} else {
		p = a.PlaceOf(x)
	}
	for i, hop := range hops {
		if i > 0 {
			if pointer, ok := Core(hops[i-1].Field.Type()).(*types.Pointer); ok {
				p = Place{Embedded: hops[i-1].Field, Container: pointer.Elem(), Fixed: true}
			}
		}
		if p.Fixed = p.Fixed && a.isSized(hop.In); p.Fixed {
			p.Offset += a.offsetOf(hop)
		}
	}
	return p
}

func (a *Analysis) offsetOf(hop Hop) int64 {
	if offsets, ok := a.offsets[hop.In]; ok {
		return offsets[hop.Index]
	}
	fields := make([]*types.Var, hop.In.NumFields())
	for i := range fields {
		fields[i] = hop.In.Field(i)
	}
	a.offsets[hop.In] = a.Sizes.Offsetsof(fields)
	return a.offsets[hop.In][hop.Index]
}

// IntValue returns the value of an integer constant.
func (a *Analysis) IntValue(e ast.Expr) (int64, bool) {
	if value := a.Info.Types[e].Value; value != nil {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}
