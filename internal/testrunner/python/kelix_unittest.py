"""Reports the tests of a suite, whichever program runs it and whatever the class of its result."""

from __future__ import annotations

import fnmatch
import functools
import os
import re
import sys
import traceback
import unittest
from collections import Counter
from types import ModuleType, TracebackType
from typing import Callable, Iterator, Tuple, Type
from unittest.util import strclass

from kelix_failure import FAILED, kind_of
from kelix_results import PARENTS, RESULTS, Run, Test, quietly, running_mark

Error = Tuple[Type[BaseException], BaseException, TracebackType]
NO_TESTS_RAN = 5
__unittest = True  # unittest leaves the frames of such modules out of what it prints


def install(_: ModuleType) -> None:
    if not Run.is_wanted():
        return
    run = Run("unittest")
    os.environ[PARENTS] = "%s %d" % (os.environ.get(PARENTS, ""), os.getpid())
    watch_suites(run)
    watch_loader(run)
    if run.is_narrowed:
        narrow_discovery(run)


def replace(owner: object, name: str) -> Callable[[Callable[..., object]], None]:
    """Puts a function in a method's place. It gets that method as its first argument."""

    def put(function: Callable[..., object]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, functools.wraps(original)(lambda *args, **named: function(original, *args, **named)))

    return put


def watch_suites(run: Run) -> None:
    def run_suite(original: Callable[..., object], suite: unittest.TestSuite, *args: object, **named: object) -> object:
        # The variable is hidden while the outermost suite runs, and while pytest does.
        if RESULTS not in os.environ:
            return original(suite, *args, **named)
        reporter = Reporter(run, args[0] if args else named.get("result"))
        reporter.begin(suite)
        try:
            return original(suite, *args, **named)
        finally:
            reporter.end()

    # Django's parallel suite has a run of its own.
    replace(unittest.BaseTestSuite, "__call__")(run_suite)
    replace(unittest.TestSuite, "run")(run_suite)


def watch_loader(run: Run) -> None:
    @quietly
    def selects() -> None:
        if RESULTS in os.environ and not run.is_selecting:
            run.selects()

    @replace(unittest.TestLoader, "loadTestsFromModule")
    def load_module(original: Callable[..., object], loader: unittest.TestLoader, *args: object, **named: object) -> object:
        if loader.testNamePatterns and any(re.match(r"-[a-z]*k", word) for word in sys.argv[1:]):
            selects()
        return original(loader, *args, **named)

    @replace(unittest.TestLoader, "loadTestsFromName")
    def load_name(original: Callable[..., object], loader: unittest.TestLoader, name: str, *args: object, **named: object) -> object:
        try:
            suite = original(loader, name, *args, **named)
        except Exception as error:  # the loader itself outlives only an ImportError
            if not run.is_trial or RESULTS not in os.environ or isinstance(error, unittest.SkipTest):
                raise
            return unittest.TestSuite([getattr(unittest.loader, "_FailedTest")(name, error)])
        if name in sys.argv[1:] and name not in sys.modules and not os.path.exists(name):
            selects()
        return suite


def narrow_discovery(run: Run) -> None:
    files = [file for file in run.files if file.endswith(".py") or not file]

    @replace(unittest.TestLoader, "_match_path")
    def match(original: Callable[..., bool], loader: unittest.TestLoader, name: str, path: str, pattern: str) -> bool:
        # Any file may be the one that brings in the tests of a file that is not itself discovered.
        can_narrow = RESULTS in os.environ and all(fnmatch.fnmatch(os.path.basename(file), pattern) for file in files)
        return original(loader, name, path, pattern) and (not can_narrow or run.from_root(path) in files)

    @replace(unittest.TestProgram, "runTests")
    def run_tests(original: Callable[..., None], program: unittest.TestProgram) -> None:
        try:
            original(program)
        except SystemExit as end:
            raise SystemExit(0) if end.code == NO_TESTS_RAN and RESULTS in os.environ else end


def is_placeholder(test: object) -> bool:
    """Tells whether a test stands for a module that did not load."""
    return type(test).__module__ == "unittest.loader"


def tests_in(suite: unittest.BaseTestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from tests_in(test)
        elif isinstance(test, unittest.TestCase):
            yield test


class Reporter:
    """Listens to one result object. Those that tests make for themselves stay unheard."""

    EVENTS = "startTest stopTest addSuccess addSkip addFailure addError addSubTest addExpectedFailure addUnexpectedSuccess".split()

    def __init__(self, run: Run, result: object) -> None:
        self.run, self.result = run, result
        self.mark = running_mark(run.folder, str(os.getpid()))
        self.own_attributes: dict[str, object] = {}
        self.tests: dict[str, Test] = {}  # by id
        self.groups: dict[str, list[Test]] = {}  # by class and by module
        self.cases: Counter[str] = Counter()
        self.current: Test | None = None
        self.outcome, self.output = "", ""

    @quietly
    def begin(self, suite: unittest.TestSuite) -> None:
        self.run.hide()
        os.makedirs(self.run.folder, 0o700, exist_ok=True)
        open(self.mark, "wb").close()
        self.run.open()
        if self.run.is_selection_only and not self.run.is_selecting:
            self.run.ran_one()
            return
        if self.run.is_narrowed:
            self.narrow(suite)
        for test in tests_in(suite):
            for group in type(test).__module__, strclass(type(test)):
                self.groups.setdefault(group, []).append(self.describe(test))
        for holder in self.result, suite:
            if self.run.is_trial and hasattr(holder, "failfast"):
                setattr(holder, "failfast", False)
        self.own_attributes = dict(vars(self.result))
        for event in self.EVENTS:
            if hasattr(self.result, event):
                replace(self.result, event)(functools.partial(self.hear, quietly(getattr(self, event))))

    @staticmethod
    def hear(listener: Callable[..., None], original: Callable[..., object], *args: object, **named: object) -> object:
        listener(*args, *named.values())
        return original(*args, **named)

    @quietly
    def end(self) -> None:
        self.run.reveal()
        if self.own_attributes:
            for event in self.EVENTS:
                vars(self.result).pop(event, None)
            vars(self.result).update({event: self.own_attributes[event] for event in self.EVENTS if event in self.own_attributes})
        os.remove(self.mark)

    def narrow(self, suite: unittest.BaseTestSuite) -> None:
        def is_wanted(test: object) -> bool:
            if is_placeholder(test):
                return any(file.endswith(".py") for file in self.run.files)
            return not isinstance(test, unittest.TestCase) or self.run.wants(self.describe(test))

        for test in suite:
            if isinstance(test, unittest.BaseTestSuite):
                self.narrow(test)
        suite._tests[:] = filter(is_wanted, suite._tests)

    def describe(self, test: unittest.TestCase) -> Test:
        """Names a test after its file, since its module's name depends on how the run was started."""
        given = test.id()
        if given not in self.tests:
            source = getattr(test, "_testFunc", type(test))
            module = source.__module__
            path = getattr(test, "_dt_test").filename if hasattr(test, "_dt_test") else getattr(sys.modules.get(module), "__file__", None)
            file = self.run.from_root(os.path.abspath(path)) if path and not is_placeholder(test) else ""
            name, title = given, given.rpartition(".")[2]
            if given.startswith(module + ".") and file and not file.startswith(".."):
                name, title = re.sub(r"(/__init__)?\.py$", "", file).replace("/", ".") + given[len(module) :], test._testMethodName
            self.tests[given] = Test(self.run.stable(name), title, "", file)
        return self.tests[given]

    def startTest(self, test: unittest.TestCase) -> None:
        self.outcome, self.output, self.cases = "", "", Counter()
        if not is_placeholder(test):
            self.current = self.describe(test)
            self.run.started(self.current)

    def stopTest(self, _: unittest.TestCase) -> None:
        if self.current:
            # A test that skips one of its cases gets no outcome of its own.
            self.report(self.current, self.outcome or "skipped", self.output)
        self.current = None

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, "passed")

    def addSkip(self, test: unittest.TestCase, _: str) -> None:
        self.note(test, "skipped")

    def addExpectedFailure(self, test: unittest.TestCase, _: Error) -> None:
        self.note(test, "skipped")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, FAILED, "it passed, but is marked as expected to fail")

    def addError(self, test: unittest.TestCase, error: Error) -> None:
        frames = [place for place in traceback.walk_tb(error[2]) if "__unittest" not in place[0].f_globals]
        output = "".join(traceback.StackSummary.extract(iter(frames)).format() + traceback.format_exception_only(error[0], error[1]))
        self.note(test, kind_of(error[1], (AssertionError, getattr(test, "failureException", None) or AssertionError)), output)

    addFailure = addError

    def addSubTest(self, _: unittest.TestCase, case: unittest.TestCase, error: Error | None) -> None:
        if error:
            self.addError(case, error)
        else:
            self.note(case, "passed")

    def note(self, test: unittest.TestCase, outcome: str, output: str = "") -> None:
        if is_placeholder(test):
            if outcome != "skipped":
                self.run.unloaded(test._testMethodName, output)
        elif not isinstance(test, unittest.TestCase):
            # It is like "setUpClass (tests.test_cart.CartTest)".
            step, _, group = test.id().rstrip(")").partition(" (")
            for member in self.groups[group] if step.startswith("setUp") else self.groups[group][-1:]:
                self.report(member, outcome, output)
        elif not self.current:  # Python 3.12.1 does not start a test that it skips
            self.report(self.describe(test), outcome, output)
        else:
            is_case = hasattr(test, "_subDescription")
            if is_case:
                self.report(self.case_of(self.current, getattr(test, "_subDescription")()), outcome, output)
            if self.outcome in ("", "passed", "skipped") and not (is_case and outcome == "skipped"):
                self.outcome, self.output = outcome, output

    def case_of(self, parent: Test, description: str) -> Test:
        case = " " + self.run.stable(description)
        self.cases[case] += 1
        if self.cases[case] > 1:
            case += "#%d" % self.cases[case]
        return parent._replace(name=parent.name + case, case=case)

    def report(self, test: Test, outcome: str, output: str) -> None:
        self.run.ended(test, outcome, output)
        if outcome != "skipped":
            self.run.ran_one()
