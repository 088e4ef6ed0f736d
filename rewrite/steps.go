package rewrite

import (
	"slices"
	"strings"
)

// step is one of the things that go in front of a statement.
type step struct {
	// statement is set for all but checks.
	statement string
	// check is an expression that stands alone.
	check string
	// isCompact is set if that is also the best form for a check with no other beside it.
	isCompact bool
	// Some checks can be taken apart into quick conditions and an exact call, which does no harm where none holds.
	suspect []string
	exact   string
}

// When one check of a row is suspect, all take the slow path.
const mostShared = 8

// sequence returns the steps as statements, each preceded by lead. The compiler lays
// a slow path inline and reloads every register after it, so checks in a row share one.
func (w *walker) sequence(steps []step, lead string) (text string) {
	for len(steps) > 0 {
		n := 1
		for n < min(len(steps), mostShared) && steps[0].exact != "" && steps[n].exact != "" {
			n++
		}
		switch first := steps[0]; {
		case first.statement != "":
			text += first.statement + "; "
		case first.exact == "" || n == 1 && first.isCompact || w.fn.small && !w.canHide():
			text, n = text+lead+w.costless(first.check)+"; ", 1
		default:
			text += lead + w.sharedSlowPath(steps[:n]) + "; "
		}
		steps = steps[n:]
	}
	return text
}

func (w *walker) sharedSlowPath(checks []step) string {
	var conditions, calls []string
	for _, c := range checks {
		for _, condition := range c.suspect {
			if !slices.Contains(conditions, condition) {
				conditions = append(conditions, condition)
			}
		}
		calls = append(calls, c.exact)
	}
	if w.fn.small {
		// Only an expression can be hidden from the inliner.
		return w.costless(shadowName + ".Discard((" + strings.Join(conditions, " || ") + ") && " + shadowName + ".All(" + strings.Join(calls, ", ") + "))")
	}
	return "if " + strings.Join(conditions, " || ") + " { " + strings.Join(calls, "; ") + " }"
}

// canHide reports whether costless works. Generic code is compiled in its user's package, where it does not.
func (w *walker) canHide() bool { return w.FreeVar != "" && !w.fn.generic }

// costless turns a check into a statement that the inliner does not count, if it can.
func (w *walker) costless(check string) string {
	if w.FreeVar != "" {
		return w.FreeVar + "[0] = " + check
	}
	if inner, ok := strings.CutPrefix(check, shadowName+".Discard("); ok {
		return inner[:len(inner)-1]
	}
	return check
}

func (e *evaluation) endsInSlowPath() bool {
	return len(e.prelude) > 0 && e.prelude[len(e.prelude)-1].exact != ""
}
