package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// The standard library and assembly are not rewritten, so what is handed to them
// is checked at the call.

// touch is how much of its slice and string arguments a function uses.
type touch int

const (
	firstByte touch = iota // not known, but it would hardly be passed and not used
	nothing
	everything
	// everythingWritten fills its last slice argument, and firstByteWritten some of it.
	everythingWritten
	firstByteWritten
	equalPair   // the first two, if their lengths are equal
	commonStart // the first two, up to the shorter's length
	untilByte   // the first, up to the byte in the second
	number      // as many bytes as the name says
	appendedTo  // the first is appended to, and the others are read
	printed     // as everything, also for values passed as interfaces
)

// libraryRules is matched in order against the package path, a dot, and the
// function's or method's name.
var libraryRules = []struct {
	pattern *regexp.Regexp
	touch   touch
}{
	{rule(`(runtime|runtime/.*|reflect|sync|sync/atomic|syscall|context|container/.*|weak|maps|cmp)\..*|slices\.(Clip|Grow)|bytes\.(Reset|NewBuffer)`), nothing},
	{rule(`encoding/binary\.(Put)?Uint(16|32|64)`), number},
	{rule(`(bytes|slices)\.Equal|crypto/subtle\.ConstantTimeCompare|crypto/hmac\.Equal`), equalPair},
	{rule(`(bytes|strings|slices)\.(Compare|HasPrefix|TrimPrefix|CutPrefix|EqualFold)`), commonStart},
	{rule(`(bytes|strings)\.IndexByte`), untilByte},
	{rule(`.*\.(Append.*|Seal|Open)|hash\.Sum`), appendedTo},
	{rule(`io\.ReadFull|crypto/rand\.Read|math/rand\.Read|slices\.(Sort.*|Reverse)|sort\.(Ints|Float64s|Strings)`), everythingWritten},
	{rule(`.*\.(Read|ReadAt|ReadAtLeast)`), firstByteWritten},
	{rule(`(fmt|log)\..*(rint|Errorf|Fatal|Panic).*|testing\.(Log|Error|Fatal|Skip)f?|encoding/json\.Marshal.*`), printed},
	{rule(`.*\.(Write|WriteString|WriteAt|WriteFile|EncodeToString|DecodeString|Unmarshal|Valid|ValidString|RuneCount|RuneCountInString)`), everything},
	{rule(`(crypto|hash)/.*\.(Sum.*|Checksum.*|Update|Bytes|String)|encoding/hex\.Dump|unique\.Make|math/big\.SetBytes|strconv\.Quote.*`), everything},
	{rule(`(bytes|strings|slices)\.(Clone|Count|Split|SplitAfter|Fields|Join|Repeat|ReplaceAll|Map|Runes|To[A-Z].*|Min|Max|Concat)`), everything},
}

func rule(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }

func (r *rewriter) touchOf(fn *types.Func) touch {
	t, known := r.touches[fn]
	if known {
		return t
	}
	switch receiver := fn.Signature().Recv(); {
	case fn.Pkg() == nil:
		t = nothing
	case r.IsAssembly(fn):
		t = firstByte
	case r.IsStd(fn.Pkg().Path()) && fn.Pkg() != r.Types,
		// The value behind an interface of the program's own may well be the library's.
		receiver != nil && types.IsInterface(receiver.Type()) && (strings.HasPrefix(fn.Name(), "Write") || fn.Name() == "Read"):
		for _, rule := range libraryRules {
			if rule.pattern.MatchString(fn.Pkg().Path() + "." + fn.Name()) {
				t = rule.touch
				break
			}
		}
	default:
		t = nothing
	}
	r.touches[fn] = t
	return t
}

func (w *walker) libraryCall(call *ast.CallExpr, fn *types.Func, args []operand) {
	if len(args) == 0 {
		return
	}
	w.provokeBeforeSystemCall(fn, args)
	if _, isAddress := flow.AddressOf(args[0].Expr); isAtomic(fn) && !isAddress && flow.Is[*types.Pointer](w.TypeOf(args[0].Expr)) {
		pointer := args[0].Expr
		w.access(&access{operand: args[0], isPointer: true, shown: pointer, t: flow.Elem(w.TypeOf(pointer)), place: w.Behind(pointer), use: atomicUse(fn)})
	}
	switch t := w.touchOf(fn); {
	case t == nothing:
	case t == number:
		w.number(&args[0], fn.Name())
	case (t == equalPair || t == commonStart) && len(args) == 2:
		w.compared(&args[0], &args[1], t == equalPair)
	case t == untilByte && len(args) == 2 && w.pureOrHoisted(args[0].Expr) && w.pureOrHoisted(args[1].Expr):
		// Only the result tells how far the search went, and a read can be judged afterwards.
		if site := w.spanSite(&args[0], false); site != "" && !w.isIntact(args[0].Expr) {
			w.surround(call, shadowName+".Found(", tail([]string{w.plain(args[0].Expr), site}))
		}
	default:
		w.arguments(call, fn, args, t)
	}
}

func (w *walker) arguments(call *ast.CallExpr, fn *types.Func, args []operand, t touch) {
	params := fn.Signature().Params()
	for i := range args {
		arg, param := &args[i], params.At(min(i, params.Len()-1)).Type()
		if fn.Signature().Variadic() && i >= params.Len()-1 && !call.Ellipsis.IsValid() {
			param = flow.Elem(param.Underlying())
		}
		boxed := types.IsInterface(param) && !flow.Is[*types.TypeParam](types.Unalias(param))
		isSlice := flow.Is[*types.Slice](w.TypeOf(arg.Expr))
		switch {
		case boxed && (t != printed || w.printsItself(arg.Expr) || isSlice && w.mayPrintAddress(call)):
		case t == appendedTo && i == 0 && isSlice:
			w.span(arg, true, "Room", "1")
		case t == everything, t == printed, t == everythingWritten:
			w.whole(arg, t == everythingWritten && isSlice)
		default:
			w.head(arg, t == firstByteWritten && isSlice)
		}
	}
}

// printsItself reports whether e's type has methods, one of which may do the formatting.
func (w *walker) printsItself(e ast.Expr) bool {
	named, ok := types.Unalias(w.Info.TypeOf(e)).(*types.Named)
	return ok && named.NumMethods() > 0
}

func (w *walker) mayPrintAddress(call *ast.CallExpr) bool {
	for _, arg := range call.Args {
		if format := w.Info.Types[arg].Value; format != nil && (strings.Contains(format.ExactString(), "%p") || strings.Contains(format.ExactString(), "%T")) {
			return true
		}
	}
	return false
}

// number checks the argument of a method of binary.ByteOrder, which is too hot for a call.
func (w *walker) number(arg *operand, name string) {
	size := map[string]int64{"16": 2, "32": 4, "64": 8}[name[len(name)-2:]]
	write := strings.HasPrefix(name, "Put")
	if w.viewBounds(arg.Expr) != "" {
		w.span(arg, write, "First", itoa(size))
	} else if w.spanSite(arg, write) != "" && !w.isIntact(arg.Expr) {
		w.pass(arg, shadowName+".Number", w.site(arg.Expr, size, write))
	}
}

func isAtomic(fn *types.Func) bool {
	return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "sync/atomic" && fn.Signature().Recv() == nil
}

func atomicUse(fn *types.Func) use {
	if strings.HasPrefix(fn.Name(), "Load") {
		return loaded
	}
	return stored
}
