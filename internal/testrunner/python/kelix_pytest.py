"""A plugin that reports pytest's tests. It needs pytest 7 or later."""

from __future__ import annotations

import os
import sys
import traceback
from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Generator

from pluggy import HookimplMarker

from kelix_failure import CRASHED, FAILED, MISSING, kind_of
from kelix_results import Run, Test, quietly

if TYPE_CHECKING:
    import pytest
    from pluggy import Result

around = HookimplMarker("pytest")(hookwrapper=True, tryfirst=True)

# The options of pytest and of common plugins that would stop a trial early, choose its tests from a cache, or record its results.
TRIAL_OPTIONS = {
    "maxfail": 0, "continue_on_collection_errors": True, "lf": False, "stepwise": False, "stepwise_skip": False, "stepwise_reset": False,
    "testmon": False, "cov_fail_under": 0, "update_snapshots": False, "snapshot_update": False,
}
NO_TESTS_COLLECTED = 5


def install(module: ModuleType) -> None:
    if int(sys.modules["_pytest"].__version__.split(".")[0]) < 7:
        return
    parse = module.Config.parse

    def parse_with_plugin(config: pytest.Config, *args: object, **named: object) -> object:
        __tracebackhide__ = True
        register(config)
        return parse(config, *args, **named)

    module.Config.parse = parse_with_plugin


@quietly
def register(config: pytest.Config) -> None:
    if Run.is_wanted():
        run = Run("pytest")
        config.pluginmanager.register(Call(run), "kelix")
        if not run.is_selection_only:
            config.pluginmanager.register(Reporter(run), "kelix-reporter")
        if run.is_trial:
            config.pluginmanager.register(Trial(run), "kelix-trial")
        run.hide()
        config.add_cleanup(run.reveal)


class Call:
    """Tells whether the command asks for tests by name, and whether one of them runs."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @around
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, object, None]:
        self.begin(session.config)
        yield

    @quietly
    def begin(self, config: pytest.Config) -> None:
        if config.pluginmanager.hasplugin("dsession"):  # xdist's workers run the tests, and report them
            self.run.reveal()
        self.run.open()
        if hasattr(config, "workerinput") or any(config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan", "showfixtures")):
            return
        words, keyword = [str(word) for word in config.invocation_params.args], config.getoption("keyword", "")
        if any(keyword and word.endswith(keyword) or "::" in word and word in config.args for word in words):
            self.run.selects()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or report.when == "call" and report.passed and not hasattr(report, "wasxfail"):
            quietly(self.run.ran_one)()


class Reporter:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.changed_names: Counter[str] = Counter()
        self.outcome, self.output = "", ""

    @around
    def pytest_load_initial_conftests(self) -> Generator[None, Result[None], None]:
        result = yield
        if result.excinfo:
            self.report_conftest(result.excinfo[1])

    @quietly
    def report_conftest(self, error: BaseException) -> None:
        self.run.unloaded(self.run.from_root(str(getattr(error, "path"))), str(error))

    @around
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Result[pytest.CollectReport], None]:
        self.report_collected(collector, (yield))

    @quietly
    def report_collected(self, collector: pytest.Collector, result: Result[pytest.CollectReport]) -> None:
        if not result.excinfo and result.get_result().failed:
            self.run.unloaded(self.run.from_root(str(collector.path)), result.get_result().longreprtext)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.name(item)

    @quietly
    def name(self, item: pytest.Item) -> None:
        """Names a test before xdist adds to its id, and from the command's folder whatever pytest's root is."""
        file, title = self.run.from_root(str(item.path)), getattr(item, "originalname", item.name)
        given = item.nodeid.partition("::")[2] or item.name
        name = self.run.stable(file + "::" + given)
        case = self.run.stable(item.name[len(title) :]) if item.name.startswith(title) and given.endswith(item.name) else ""
        if not name.endswith(given):
            self.changed_names[name] += 1
            number = "#%d" % self.changed_names[name] if self.changed_names[name] > 1 else ""
            name, case = name + number, case + number
        setattr(item, "kelix_test", Test(name, title, case, file))

    @around
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, object, None]:
        self.start(item)
        yield

    @quietly
    def start(self, item: pytest.Item) -> None:
        self.outcome, self.output = "skipped", ""
        if not hasattr(item, "kelix_test"):
            self.name(item)
        self.run.started(getattr(item, "kelix_test"))

    @around
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Result[pytest.TestReport], None]:
        self.note(item, call, (yield))

    @quietly
    def note(self, item: pytest.Item, call: pytest.CallInfo[None], result: Result[pytest.TestReport]) -> None:
        """Lets the first failure stand, be it of a fixture, a subtest or the test."""
        report = result.get_result()
        if self.outcome in ("passed", "skipped"):
            if report.failed:
                self.outcome, self.output = failure_of(call.excinfo.value) if call.excinfo else FAILED, report.longreprtext
            elif report.when == "call":
                self.outcome = "passed" if report.passed and not hasattr(report, "wasxfail") else "skipped"
        if report.when == "teardown":
            self.run.ended(getattr(item, "kelix_test"), self.outcome, self.output)


def failure_of(error: BaseException) -> str:
    kind = type(error).__name__
    if kind == "FixtureLookupError":
        return MISSING
    if kind == "MultipleDoctestFailures":
        return failure_of(getattr(error, "failures")[0])
    if kind == "UnexpectedException":
        return failure_of(getattr(error, "exc_info")[1])
    if kind == "DocTestFailure":
        return FAILED
    # That plugin ends a test with pytest.fail, from a signal's handler.
    if any((frame.f_globals.get("__name__"), frame.f_code.co_name) == ("pytest_timeout", "handler") for frame, _ in traceback.walk_tb(error.__traceback__)):
        return CRASHED
    return kind_of(error, (AssertionError, sys.modules["_pytest.outcomes"].Failed))


class Trial:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.folders = {str(folder) for file in run.files for folder in Path(file).parents}

    @around
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, object, None]:
        vars(early_config.known_args_namespace).update(TRIAL_OPTIONS)
        yield

    @around
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, None]:
        vars(config.option).update(TRIAL_OPTIONS)
        if self.run.is_narrowed and getattr(config.option, "numprocesses", None):  # workers take longer to start than a few tests to run
            vars(config.option).update(numprocesses=0, dist="no")
        yield

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # A later check with --last-failed would run only what has failed here.
        if hasattr(getattr(session.config, "cache", None), "_cachedir"):
            session.config.cache._cachedir = Path(self.run.folder, "pytest-cache")

    @HookimplMarker("pytest")(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = self.run.from_root(str(collection_path))
        if collection_path.name == "__init__.py":  # pytest 7 reaches a package through it
            path = os.path.dirname(path) or "."
        is_needed = path in self.run.files or path in self.folders or os.path.basename(path) in (".", "..")
        return True if self.run.is_narrowed and not is_needed else None

    @around
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, object, None]:
        yield
        items[:] = [item for item in items if not hasattr(item, "kelix_test") or self.run.wants(item.kelix_test)]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.run.is_narrowed and session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0
