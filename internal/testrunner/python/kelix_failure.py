"""Sorts an exception into the three kinds of failure."""

from __future__ import annotations

import ast
import builtins
import linecache
import re
import traceback
from types import FrameType

FAILED, CRASHED, MISSING = "failed", "crashed", "missing"

SIGNATURE = r"unexpected keyword argument|positional(-only)? argument|required keyword-only|multiple values for|takes no arguments"
NAME_TESTS = {"hasattr", "callable", "isfunction", "isclass", "ismethod", "ismodule", "isroutine", "iscoroutinefunction"}
NAME_LOOKUPS = {"getattr", "find_spec"}
NAME_LISTS = {"dir", "vars", "__dict__", "__all__", "__members__", "__annotations__", "__dataclass_fields__"}


def kind_of(error: BaseException, assertions: tuple[type[BaseException], ...] = (AssertionError,)) -> str:
    try:
        if type(error).__name__.endswith("ExceptionGroup"):
            return kind_of(getattr(error, "exceptions")[0], assertions)
        if not isinstance(error, assertions):
            return MISSING if lacks_name(error) else CRASHED
        # As in "except ImportError: self.fail()".
        if error.__context__ and lacks_name(error.__context__):
            return MISSING
        return MISSING if failed_on_name(error) else FAILED
    except Exception:  # the source cannot be read, or the exception cannot be shown
        return FAILED if isinstance(error, assertions) else CRASHED


def lacks_name(error: BaseException) -> bool:
    if isinstance(error, AttributeError):
        owner = re.match(r"'(\w+)' object", str(error))
        is_wrong_value = owner and (owner[1] == "NoneType" or isinstance(getattr(builtins, owner[1], None), type))
        return not is_wrong_value and not re.search(r"can't set|cannot assign|has no setter|read-only", str(error))
    if isinstance(error, TypeError):
        return bool(re.search(SIGNATURE, str(error)))
    return isinstance(error, (ImportError, NameError, SyntaxError)) and not isinstance(error, UnboundLocalError)


def failed_on_name(error: BaseException) -> bool:
    """Tells whether the statement that failed only asks whether a name exists."""
    frame, line = [place for place in traceback.walk_tb(error.__traceback__) if "__unittest" not in place[0].f_globals][-1]
    source = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    for statement in ast.walk(source):
        if isinstance(statement, (ast.Assert, ast.Expr)) and statement.lineno <= line <= last_line(statement):
            condition = condition_of(statement)
            if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And):
                return any(asks_for_name(part) and not holds(part, frame) for part in condition.values)
            return condition is not None and asks_for_name(condition)
    return False


def last_line(statement: ast.AST) -> int:
    return max(getattr(node, "lineno", 0) for node in ast.walk(statement))


def condition_of(statement: ast.Assert | ast.Expr) -> ast.expr | None:
    """Puts one of unittest's assertions as an assert statement would."""
    if isinstance(statement, ast.Assert):
        return statement.test
    call = statement.value
    if not isinstance(call, ast.Call) or not call.args:
        return None
    method = name_of(call)
    if method == "assertHasAttr":
        return ast.Call(ast.Name("hasattr", ast.Load()), call.args, [])
    if method == "assertIsNotNone":
        return ast.Compare(call.args[0], [ast.IsNot()], [ast.Constant(None)])
    operator = {"assertIn": ast.In(), "assertIs": ast.Is(), "assertEqual": ast.Eq()}.get(method)
    if operator:
        return ast.Compare(call.args[0], [operator], call.args[1:2])
    return call.args[0] if method == "assertTrue" else None


def asks_for_name(condition: ast.expr) -> bool:
    if isinstance(condition, ast.BoolOp):
        return all(asks_for_name(part) for part in condition.values)
    if isinstance(condition, ast.Compare):
        left, operator, right = condition.left, condition.ops[0], condition.comparators[0]
        if isinstance(operator, ast.In):
            return name_of(right) in NAME_LISTS or isinstance(right, ast.Attribute) and name_of(right.value) == "signature"
        value = getattr(right, "value", ...)
        if isinstance(operator, (ast.IsNot, ast.NotEq)):
            return value is None and name_of(left) in NAME_LOOKUPS
        return value is True and name_of(left) in NAME_TESTS
    if not isinstance(condition, ast.Call):
        return False
    if name_of(condition) in ("all", "any") and isinstance(condition.args[0], (ast.GeneratorExp, ast.ListComp)):
        return asks_for_name(condition.args[0].elt)
    return name_of(condition) in NAME_TESTS | NAME_LOOKUPS


def holds(condition: ast.expr, frame: FrameType) -> bool:
    """Asks again whether a name exists, unless that would call the project's functions."""
    if any(isinstance(node, ast.Call) and name_of(node) not in NAME_TESTS | NAME_LOOKUPS | NAME_LISTS for node in ast.walk(condition)):
        return False
    return bool(eval(compile(ast.Expression(condition), "<kelix>", "eval"), {**frame.f_globals, **frame.f_locals}))


def name_of(node: ast.expr) -> str:
    """Returns the last word of a name, an attribute or what is called."""
    named = node.func if isinstance(node, ast.Call) else node
    return str(getattr(named, "id", getattr(named, "attr", "")))
