package source

import (
	"strings"
)

// Where types are not declared, a function in the mutant changes whatever value comes. It keeps the type and the
// shape, so a test of those alone notices nothing, and one that unpacks the value does not crash.
// A § is where TypeScript needs a type.
const (
	otherPythonValue = `(lambda f: lambda v: f(f, v))(lambda f, v: not v if v is True or v is False ` +
		`else [m for m in v.__class__ if m is not v][0] if hasattr(v, "_value_") ` +
		`else v + "x" if isinstance(v, "".__class__) else v + b"x" if isinstance(v, b"".__class__) ` +
		`else v if callable(v) else v + 1 if hasattr(v, "real") ` +
		`else v + __import__("datetime").timedelta(1) if v.__class__.__name__ in ("date", "datetime", "timedelta") ` +
		`else v / "x" if hasattr(v, "joinpath") else v._make(f(f, e) for e in v) if hasattr(v, "_make") ` +
		`else v.__class__(f(f, e) for e in v) if v.__class__.__name__ in ("list", "tuple", "set", "frozenset") ` +
		`else (f(f, e) for e in v) if v.__class__.__name__ == "generator" ` +
		`else (lambda c: [c.__setitem__(k, f(f, v[k])) for k in v] and c or c)(v.copy()) if isinstance(v, {}.__class__) ` +
		`else (lambda c: c.__dict__.update({k: f(f, e) for k, e in v.__dict__.items() if not hasattr(e, "__dict__")}) or c)` +
		`(__import__("copy").copy(v)) if hasattr(v, "__dict__") and hasattr(v.__class__, "__weakref__") else v)((…))`
	otherScriptValue = `(function f(v§, d§)§ { return typeof v == "boolean" ? !v : typeof v == "string" ? v + "x" ` +
		`: typeof v == "number" || typeof v == "bigint" ? ++v : !v || typeof v != "object" || d > 3 ? v ` +
		`: v instanceof Promise ? v.then((e§) => f(e, d)) : Array.isArray(v) || v.BYTES_PER_ELEMENT ? v.map((e§) => f(e, d + 1)) ` +
		`: v instanceof Date ? new Date(+v + 864e5) : v instanceof Map ? new Map() : v instanceof Set ? new Set() ` +
		`: Object.keys(v).length == 0 ? v : Object.keys(v).reduce((c§, k§) => ` +
		`Object.defineProperty(c, k, { value: f(v[k], d + 1), enumerable: true, writable: true }), ` +
		`Object.create(Object.getPrototypeOf(v))); }((…), 0))`
)

// result adds the fault for a value that a function returns. Its type is "" where that is not known.
func (r reader) result(s span, of string) {
	if s.to == s.from+1 && r.isLiteral(s.from) && r.enter(s.from) {
		r.literal(wrongResult, r.tokens[s.from].span, "return ", false)
		return
	}
	r.value(wrongResult, s, of, "result")
}

// assigned adds the fault for a value that is stored. Unlike dropping the statement, it leaves the name defined.
func (r reader) assigned(target, value span) {
	name, rank := target.to-1, wrongBoundary
	if r.find(target, ". [") < target.to {
		rank = wrongEffect
	}
	if colon := r.find(target, ":"); colon < target.to {
		name = colon - 1
	}
	// What is made outside a function may be a class, a module or a type.
	if r.owner[target.from] == 0 && (r.isScript() || r.family == python) {
		if rank = longShot; r.has(value, "require import") || r.isCapital(name) && strings.ToUpper(r.at(name).text) != r.at(name).text {
			return
		}
	}
	if r.family != rust || r.is(name-1, ".") || r.is(name+1, ":") {
		r.value(rank, value, r.typeOf(name), "assigned value")
	}
}

func (r reader) value(rank rank, s span, of, what string) {
	if s.from >= s.to || s.to > len(r.tokens) || r.left[s.from] {
		return
	}
	switch {
	case s.to == s.from+1 && r.isLiteral(s.from):
	case r.family == rust:
		r.rustValue(rank, s, of, what)
	case r.family == java:
		r.javaValue(rank, s, of, what)
	case r.isBlank(s), r.find(s, "=> function class lambda") < s.to, r.tokens[s.from].kind == opaque, r.is(s.from, "(") && r.at(s.from+1).kind == opaque:
	default:
		r.rewrite(rank, s, r.otherDynamicValue(), "change the "+what)
	}
}

func (r reader) otherDynamicValue() string {
	switch r.family {
	case python:
		return otherPythonValue
	case typescript:
		return strings.ReplaceAll(otherScriptValue, "§", ": any")
	default:
		return strings.ReplaceAll(otherScriptValue, "§", "")
	}
}

// isBlank is true for a value with nothing in it to get wrong, as a stub returns.
func (r reader) isBlank(s span) bool {
	if r.is(s.from, "new") {
		s.from++
	}
	switch s.to - s.from {
	case 1:
		return r.is(s.from, "None null undefined self this ... NotImplemented")
	case 2:
		return r.is(s.from, "( [ {")
	case 3:
		return r.is(s.from+1, "(") && (r.isCapital(s.from) || r.is(s.from, "list dict set tuple object"))
	default:
		return false
	}
}

// arguments changes the arguments of a call that are names of a known type.
func (r reader) arguments(call span) {
	if !r.is(call.to-1, ")") {
		return
	}
	for _, argument := range r.split(r.inside(r.at(call.to - 1).partner)) {
		if argument.to == argument.from+1 && r.at(argument.from).kind == word {
			r.value(wrongEffect, argument, r.typeOf(argument.from), "argument "+r.tokens[argument.from].text)
		}
	}
}

func (r reader) javaValue(rank rank, s span, of, what string) {
	name, arguments := splitType(of)
	if arrow := r.find(s, "->"); arrow < s.to {
		if strings.HasSuffix(name, "Predicate") {
			arguments = []string{"boolean"}
		} else if strings.Contains(name, "Int") || name == "Comparator" {
			arguments = []string{"int"}
		}
		if len(arguments) > 0 && !r.is(arrow+1, "{") && !strings.HasSuffix(name, "Consumer") {
			r.value(wrongResult, span{arrow + 1, s.to}, arguments[len(arguments)-1], "result")
		}
		return
	}
	form := ""
	switch {
	case r.isBlank(s), r.is(s.from, "{"):
	case strings.HasSuffix(of, "[]"):
		form = "java.util.Arrays.copyOf(…, 0)"
	case among(name, "boolean Boolean"):
		form = "!(…)"
	case among(name, "int long float double Integer Long Float Double"):
		form = "(…) + 1"
	case among(name, "byte short char"):
		form = "(" + name + ") ((…) + 1)"
	case among(name, "BigDecimal BigInteger"):
		form = "(…).add(java.math." + name + ".ONE)"
	case name == "String":
		form = `(…) + "x"`
	case r.is(s.from, "new"), r.is(s.to-2, "(") && r.isCapital(s.from):
		r.arguments(s)
	case among(name, "List Set Map"):
		form = "java.util.Collections.empty" + name + "()"
	case name == "Optional":
		form = "java.util.Optional.empty()"
	case what == "result" && of != "" && !r.isCapital(s.from):
		r.rewrite(longShot, s, "null", "return null")
		r.arguments(s)
	default:
		r.arguments(s)
	}
	if form != "" {
		r.rewrite(rank, s, form, "change the "+what)
	}
}

// splitType returns the last name of a type and its arguments. A tuple has no name.
func splitType(of string) (name string, arguments []string) {
	open := strings.IndexAny(of, "<(")
	if open < 0 {
		open = len(of)
	}
	name = of[strings.LastIndexAny(of[:open], ".:")+1 : open]
	depth, start := 0, open+1
	for i := open; i < len(of); i++ {
		switch of[i] {
		case '<', '(', '[':
			depth++
		case '>', ')', ']':
			depth--
		}
		if i >= start && (depth == 0 || depth == 1 && of[i] == ',') {
			arguments, start = append(arguments, strings.TrimSpace(of[start:i])), i+1
		}
		if depth <= 0 {
			break
		}
	}
	return name, arguments
}
