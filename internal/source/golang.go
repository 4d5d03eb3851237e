package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"slices"
	"strings"
)

// goReader finds faults in Go. Each keeps the code that it disables, since an unused variable or import does not compile.
type goReader struct {
	*faultList
	file    *gotoken.File
	uses    map[string]int  // how often each name occurs
	strings map[string]bool // names that are declared as strings somewhere
}

func findGoFaults(list *faultList, removed removedLines) {
	files := gotoken.NewFileSet()
	// What does not parse is left out of the tree, and the rest still has its faults.
	tree, _ := parser.ParseFile(files, "", list.text, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	g := goReader{list, files.File(tree.FileStart), map[string]int{}, map[string]bool{}}
	var comments []span
	for _, group := range tree.Comments {
		for _, c := range group.List {
			from, end := g.file.Offset(c.Pos()), "\n"
			if c.Text[1] == '*' {
				end = "*/"
			}
			comments = append(comments, span{from, through(list.text, from+2, end)})
		}
	}
	list.keepNewCode(comments, removed)
	ast.Inspect(tree, g.noteNames)
	for i, declaration := range tree.Decls {
		list.function = i
		ast.PreorderStack(declaration, nil, g.visit)
	}
}

func (g goReader) span(n ast.Node) span {
	s := span{g.file.Offset(n.Pos()), g.file.Offset(n.End())}
	if s.from < s.to && strings.Contains(g.text[s.from:s.to], "`") { // the tree counts a raw string without its \r
		ast.Inspect(n, func(inner ast.Node) bool {
			if raw, ok := inner.(*ast.BasicLit); ok && raw.End() == n.End() && strings.HasPrefix(raw.Value, "`") {
				s.to = through(g.text, g.file.Offset(raw.Pos())+1, "`")
			}
			return true
		})
	}
	return span{s.from, max(s.from, s.to)}
}

func (g goReader) source(n ast.Node) string {
	s := g.span(n)
	return g.text[s.from:s.to]
}

func (g goReader) noteNames(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Ident:
		g.uses[n.Name]++
	case *ast.BasicLit:
		g.numbers[n.Value] = true
	case *ast.Field:
		g.noteStrings(n.Names, n.Type != nil && g.source(n.Type) == "string")
	case *ast.ValueSpec:
		g.noteStrings(n.Names, n.Type != nil && g.source(n.Type) == "string" || slices.ContainsFunc(n.Values, g.isString))
	case *ast.AssignStmt:
		if name, ok := n.Lhs[0].(*ast.Ident); ok {
			g.noteStrings([]*ast.Ident{name}, slices.ContainsFunc(n.Rhs, g.isString))
		}
	}
	return true
}

func (g goReader) noteStrings(names []*ast.Ident, are bool) {
	for _, name := range names {
		g.strings[name.Name] = g.strings[name.Name] || are
	}
}

// isString guesses, as types are not known: strings can be added, but not subtracted.
func (g goReader) isString(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return e.Kind == gotoken.STRING
	case *ast.Ident:
		return g.strings[e.Name]
	case *ast.SelectorExpr:
		return g.strings[e.Sel.Name]
	case *ast.SliceExpr:
		return true
	case *ast.BinaryExpr:
		return e.Op == gotoken.ADD && (g.isString(e.Y) || g.isString(e.X))
	case *ast.CallExpr:
		return makesString().MatchString(g.source(e.Fun))
	}
	return false
}

var makesString = pattern(`^(?:string$|fmt\.Sprint|strings\.(?:To|Trim|Re|Join)|strconv\.(?:Itoa|Quote|Format))|\.(?:String|Error)$`)

func (g goReader) visit(n ast.Node, stack []ast.Node) bool {
	switch n := n.(type) {
	case *ast.ImportSpec, *ast.TypeSpec, *ast.FieldList, *ast.ArrayType:
		return false
	case *ast.BasicLit:
		g.literalIn(n, stack[len(stack)-1])
	case *ast.Ident:
		if n.Name == "iota" {
			g.replace(wrongLiteral, g.span(n), "(iota + 1)")
		} else if among(n.Name, "true false") {
			g.literalIn(n, stack[len(stack)-1])
		}
	case *ast.BinaryExpr:
		g.binary(n)
	case *ast.IfStmt:
		g.wrap(wrongBranch, g.span(n.Cond), "!(…)", "negate the condition")
	case *ast.ReturnStmt:
		g.returned(n, goResults(stack))
	case *ast.CompositeLit:
		g.entries(n)
	case *ast.BlockStmt:
		g.statements(n.List, stack)
	case *ast.CaseClause:
		g.statements(n.Body, stack)
	case *ast.CommClause:
		g.statements(n.Body, stack)
	}
	return true
}

func (g goReader) literalIn(n ast.Expr, parent ast.Node) {
	r, label := wrongLiteral, false
	switch parent := parent.(type) {
	case *ast.CaseClause:
		label = true
	case *ast.KeyValueExpr:
		label = parent.Key == n
		if _, valueChanges := parent.Value.(*ast.BasicLit); label && valueChanges {
			return
		}
	case *ast.IndexExpr, *ast.SliceExpr:
		r = longShot
	}
	g.literal(r, g.span(n), "", label)
}

func (g goReader) binary(n *ast.BinaryExpr) {
	from := g.file.Offset(n.OpPos)
	if !g.wrote(from) || g.isString(n) {
		return
	}
	// go test runs vet, which refuses x != 1 || x != 2.
	left, leftOK := n.X.(*ast.BinaryExpr)
	right, rightOK := n.Y.(*ast.BinaryExpr)
	if leftOK && rightOK && among(right.Op.String(), "== !=") && strings.Contains(g.source(left), g.source(right.X)+" "+right.Op.String()) {
		return
	}
	g.operator(span{from, from + len(n.Op.String())})
}

func (g goReader) statements(list []ast.Stmt, stack []ast.Node) {
	for _, s := range list {
		droppable := false
		switch s := s.(type) {
		case *ast.ExprStmt:
			g.noteLogging(g.span(s))
			droppable = !neverDropped().MatchString(g.source(s))
			if strings.HasPrefix(g.source(s), "panic(") {
				guard, ok := stack[len(stack)-1].(*ast.IfStmt)
				droppable = ok && guard.Else == nil
			}
		case *ast.AssignStmt:
			droppable = s.Tok != gotoken.DEFINE && g.source(s.Lhs[0]) != "_" && !g.endsLoop(s.Lhs[0], stack)
			if from := g.file.Offset(s.TokPos); droppable && !g.isString(s.Lhs[0]) && !slices.ContainsFunc(s.Rhs, g.isString) {
				g.operator(span{from, from + len(s.Tok.String())})
			}
		case *ast.IncDecStmt:
			droppable = !g.endsLoop(s.X, stack)
		case *ast.BranchStmt:
			droppable = s.Tok == gotoken.CONTINUE
		case *ast.DeferStmt:
			droppable = !neverDropped().MatchString(g.source(s))
		}
		if droppable {
			g.wrap(wrongEffect, g.span(s), "if false { … }", "drop the statement")
		}
	}
}

// Without these a test hangs or crashes, which costs time and proves nothing.
var neverDropped = pattern(`^(?:defer )?(?:close\(|[\w.]+\.(?:R?Lock|R?Unlock|Done)\(\))`)

// endsLoop reports whether the condition of a loop around a statement reads what the statement changes.
func (g goReader) endsLoop(target ast.Expr, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(n ast.Node) bool {
		loop, ok := n.(*ast.ForStmt)
		return ok && loop.Cond != nil && loop.Post == nil && slices.Contains(codeToken().FindAllString(g.source(loop.Cond), -1), g.source(target))
	})
}

// entries drops the rows and fields that have no literal to change.
func (g goReader) entries(n *ast.CompositeLit) {
	for i, entry := range n.Elts {
		at := g.span(entry)
		if _, keyed := entry.(*ast.KeyValueExpr); !g.wrote(at.from) || !keyed && !g.isList(n) || !g.canLose(entry) {
			continue
		}
		if rest := g.text[at.to:]; strings.HasPrefix(rest, ",") {
			at.to++
		} else if i+1 < len(n.Elts) {
			continue
		}
		g.add(wrongBoundary, at, "", "drop the entry "+short(g.source(entry)))
	}
}

func (g goReader) isList(n *ast.CompositeLit) bool {
	list, ok := n.Type.(*ast.ArrayType)
	return ok && list.Len == nil
}

// canLose reports whether an entry has no literal, and is unlikely to be the only use of a variable or an import.
func (g goReader) canLose(entry ast.Expr) bool {
	can := true
	ast.Inspect(entry, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BasicLit, *ast.FuncLit, *ast.CompositeLit, *ast.CallExpr:
			can = false
		case *ast.Ident:
			can = can && (g.uses[n.Name] > 2 || !strings.Contains(g.text, n.Name+" := "))
		}
		return can
	})
	return can
}

// goResults returns the result types of the innermost function.
func goResults(stack []ast.Node) []ast.Expr {
	var fields *ast.FieldList
	for _, n := range stack {
		switch n := n.(type) {
		case *ast.FuncDecl:
			fields = n.Type.Results
		case *ast.FuncLit:
			fields = n.Type.Results
		}
	}
	if fields == nil {
		return nil
	}
	var types []ast.Expr
	for _, field := range fields.List {
		types = append(types, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
	}
	return types
}

func (g goReader) returned(n *ast.ReturnStmt, types []ast.Expr) {
	if len(n.Results) == 1 && len(types) > 1 {
		var taken, given []string
		for i, t := range types {
			taken, given = append(taken, g.source(t)), append(given, fmt.Sprintf("z%d %s", i, g.source(t)))
		}
		form := fmt.Sprintf("func(%s) (%s) { return }(…)", strings.Join(taken, ", "), strings.Join(given, ", "))
		g.wrap(wrongResult, g.span(n.Results[0]), form, "return zero values")
	} else if len(n.Results) == len(types) {
		for i, value := range n.Results {
			if len(types) > 1 && i == 0 && g.source(types[len(types)-1]) == "error" && isZero().MatchString(g.source(value)) &&
				g.source(n.Results[len(types)-1]) != "nil" {
				continue // nobody reads the value that comes with an error
			}
			g.result(value, g.source(types[i]))
		}
	}
}

var isZero = pattern(`^(?:0|""|false)$`)

func (g goReader) result(value ast.Expr, of string) {
	at, code := g.span(value), g.source(value)
	address, _ := value.(*ast.UnaryExpr)
	if address != nil && address.Op == gotoken.AND {
		value = address.X
	}
	switch value := value.(type) {
	case *ast.BasicLit:
		g.literal(wrongResult, at, "return ", false)
		return
	case *ast.FuncLit:
		return
	case *ast.CompositeLit:
		if len(value.Elts) > 0 && value.Type != nil {
			g.wrap(wrongResult, g.span(value), "[]"+g.source(value.Type)+"{…, {}}[1]", "return an empty "+short(g.source(value.Type)))
		}
		return
	}
	switch {
	case code == "nil" || strings.HasPrefix(code, "new(") || strings.HasPrefix(code, "make("):
	case among(code, "true false"):
		g.literal(wrongResult, at, "return ", false)
	case of == "bool":
		g.wrap(wrongResult, at, "!(…)", "negate the result")
	case of == "string":
		g.wrap(wrongResult, at, `[]string{…, "x"}[1]`, `return "x"`)
	case among(of, "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 byte rune float32 float64 time.Duration"):
		g.wrap(wrongResult, at, "(…) + 1", "add 1 to the result")
	case strings.HasPrefix(of, "*"):
		g.wrap(wrongResult, at, "[]"+of+"{…, new("+of[1:]+")}[1]", "return an empty "+short(of[1:]))
	case of == "error":
		g.wrap(wrongBranch, at, "[2]error{…}[1]", "return no error")
	default:
		g.wrap(wrongResult, at, "[2]"+of+"{…}[1]", "return the zero value")
	}
}
