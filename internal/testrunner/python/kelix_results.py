"""What kelix asks of a runner, and the file in which the runner answers."""

from __future__ import annotations

import functools
import os
import re
import time
from json import dumps, loads  # by name, like the next, since tests replace them in their modules
from os import write
from typing import Callable, NamedTuple

FOLDER: str = globals()["FOLDER"]
RESULTS = "KELIX_TEST_RESULTS"
# The processes above this one that have imported unittest. A test file may copy
# the environment before its run begins, and start a runner of its own with the copy.
PARENTS = "KELIX_TEST_PYTHON_PARENTS"
MOST_OUTPUT = 4000


class Test(NamedTuple):
    name: str
    title: str
    case: str
    file: str


def quietly(function: Callable[..., None]) -> Callable[..., None]:
    """Keeps a fault in reporting from failing a check."""

    @functools.wraps(function)
    def call(*args: object, **named: object) -> None:
        try:
            function(*args, **named)
        except Exception:
            pass

    return call


class Run:
    """One call of a runner."""

    def __init__(self, runner: str) -> None:
        self.runner = runner
        self.folder = os.environ[RESULTS]
        given = os.environ["KELIX_TEST_ROOT"]
        self.roots = sorted({given, os.path.realpath(given)}, key=len, reverse=True)
        self.is_selection_only = os.environ.get("KELIX_TEST_SELECTION_ONLY") == "true"
        temporary = re.escape(os.environ.get("TMPDIR", "/tmp").rstrip("/"))
        self.passing_values = re.compile(r"(?<= at )0x[0-9a-f]+|(?<= id=')\d+(?='>)|(?<=%s/)tmp\w{8}" % temporary)
        try:
            with open(os.path.join(self.folder, "request.json"), "rb") as file:
                request = loads(file.read())
        except FileNotFoundError:
            request = {}
        self.is_trial = bool(request.get("Trial"))
        only, self.whole_files = request.get("Only") or [], set(request.get("OnlyFiles") or [])
        self.is_narrowed = bool(only or self.whole_files)
        only = [test for test in only if test.get("runner") == runner]
        self.names = {test["name"] for test in only} | {test["name"][: -len(test["case"])] for test in only if test.get("case")}
        self.files = self.whole_files | {test.get("file", "") for test in only}
        self.hidden: dict[str, str] = {}
        self.descriptor: int | None = None
        self.is_selecting = self.has_run_one = False

    @staticmethod
    def is_wanted() -> bool:
        """Is false inside a test, whose own runners are none of kelix's business."""
        if RESULTS not in os.environ:
            return False
        return not any(os.path.exists(running_mark(os.environ[RESULTS], pid)) for pid in os.environ.get(PARENTS, "").split())

    def hide(self) -> None:
        """Gives the tests the environment that they would have without kelix."""
        self.hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("KELIX_TEST_")}
        for name, ours in ("PYTHONPATH", FOLDER), ("PATH", os.path.join(os.path.dirname(FOLDER), "kelix-wrappers")):
            entries = os.environ.get(name, "").split(os.pathsep)
            if ours in entries:
                self.hidden[name] = os.environ.pop(name)
                rest = [entry for entry in entries if entry != ours]
                if rest:
                    os.environ[name] = os.pathsep.join(rest)

    def reveal(self) -> None:
        for name, value in self.hidden.items():
            if name.endswith("PATH") and name in os.environ:  # the project may have added to it meanwhile
                entries = os.environ[name].split(os.pathsep)
                value = os.pathsep.join([entry for entry in value.split(os.pathsep) if entry not in entries] + entries)
            os.environ[name] = value
        self.hidden = {}

    def open(self) -> None:
        if self.descriptor is None:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            name = "%s-%d-%d.jsonl" % (self.runner, time.time_ns(), os.getpid())
            self.descriptor = os.open(os.path.join(self.folder, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    @functools.lru_cache(maxsize=None)
    def from_root(self, path: str) -> str:
        for root in self.roots:
            if (path + os.sep).startswith(root + os.sep):
                return os.path.relpath(path, root)
        return os.path.relpath(os.path.realpath(path), os.path.realpath(self.roots[0]))

    def without_root(self, text: str) -> str:
        for root in self.roots:
            text = text.replace(root + os.sep, "").replace(root, ".")
        return text.encode("utf-8", "backslashreplace").decode()

    def stable(self, name: str) -> str:
        """Takes out of a name what differs between worktrees or runs."""
        return self.passing_values.sub("...", self.without_root(name))

    def wants(self, test: Test) -> bool:
        return not self.is_narrowed or test.name in self.names or test.file in self.whole_files

    def selects(self) -> None:
        self.open()
        self.is_selecting = True
        self.record({"selects": True})
        if self.is_narrowed:  # then nothing shows whether the command's own choice is empty
            self.ran_one()

    def ran_one(self) -> None:
        if not self.has_run_one:
            self.has_run_one = True
            self.record({"ran": True})

    def started(self, test: Test) -> None:
        self.record({"started": test._asdict()})

    def ended(self, test: Test, outcome: str, output: str = "") -> None:
        self.record({"ended": dict(test._asdict(), outcome=outcome, output=self.shorten(output))})

    def unloaded(self, name: str, output: str) -> None:
        if not self.is_selection_only:
            self.open()
            self.record({"unloaded": {"name": name, "output": self.shorten(output)}})

    def shorten(self, output: str) -> str:
        output, half = self.without_root(output), MOST_OUTPUT // 2
        return output if len(output) <= MOST_OUTPUT else output[:half] + "\n...\n" + output[-half:]

    def record(self, entry: dict[str, object]) -> None:
        if self.descriptor is not None:
            write(self.descriptor, dumps(entry).encode() + b"\n")


def running_mark(folder: str, pid: str) -> str:
    return os.path.join(folder, "python-running-" + pid)
