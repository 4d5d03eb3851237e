"""Waits for a test runner to be imported, and hands over to the sitecustomize that kelix's hides.

Every Python of a check runs this, Python 2 too, so the types are in comments and nothing new is imported.
"""

import os
import sys

SITECUSTOMIZE = globals()["SITECUSTOMIZE"]  # type: str
FOLDER = os.path.dirname(SITECUSTOMIZE)
HOOKS = {"_pytest.config": "kelix_pytest", "unittest": "kelix_unittest"}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.abc import Loader
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Optional, Sequence


def load(name):
    # type: (str) -> ModuleType
    if name not in sys.modules:
        module = type(sys)(name)
        vars(module)["FOLDER"] = FOLDER
        with open(os.path.join(FOLDER, name + ".py"), "rb") as source:
            exec(compile(source.read(), "<" + name + ">", "exec"), vars(module))
        sys.modules[name] = module
    return sys.modules[name]


class ImportWatcher:
    def find_spec(self, name, path=None, target=None):
        # type: (str, Optional[Sequence[str]], Optional[ModuleType]) -> Optional[ModuleSpec]
        hook = HOOKS.pop(name, None)  # while it is out, a finder that asks the others in turn finds none here
        if not hook:
            return None
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next((spec for spec in specs if spec), None)
        finally:
            HOOKS[name] = hook
        # Other kinds of loader serve many modules.
        if spec and spec.loader and getattr(spec.loader, "name", None) == name:
            self.hook_after(spec.loader, hook)
        return spec

    def hook_after(self, loader, hook):
        # type: (Loader, str) -> None
        def exec_module(module):
            # type: (ModuleType) -> None
            del loader.exec_module
            loader.exec_module(module)
            try:
                load("kelix_failure")
                load("kelix_results")
                load(hook).install(module)
            except Exception:
                pass  # the tests run as they would without kelix

        setattr(loader, "exec_module", exec_module)


def drop_stale_bytecode(prefix, root):
    # type: (str, str) -> None
    """Python would take it for current after an edit of the same size within a second.

    Kelix sees to that as it prepares a worktree, but cannot know a prefix that the command sets.
    """
    for folder, folders, names in os.walk(prefix + root):
        folders[:] = [name for name in folders if name != "site-packages"]
        for name in names:
            source = os.path.join(folder[len(prefix) :], name.partition(".")[0] + ".py")
            try:
                if name.endswith(".pyc") and os.stat(source).st_mtime_ns >= os.stat(os.path.join(folder, name)).st_mtime_ns:
                    os.remove(os.path.join(folder, name))
            except OSError:
                pass  # the source is gone, or another process came first


if getattr(sys, "pycache_prefix", None) and "KELIX_TEST_ROOT" in os.environ:
    for root in {os.environ["KELIX_TEST_ROOT"], os.path.realpath(os.environ["KELIX_TEST_ROOT"])}:
        drop_stale_bytecode(str(sys.pycache_prefix), root)

sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
# The wrapper's call has arrived. A program that starts itself again is not a shim that hands the call back.
if os.path.basename(os.environ.get("KELIX_WRAPPED_CALL", "")).startswith("python"):
    del os.environ["KELIX_WRAPPED_CALL"]
if sys.version_info >= (3, 7) and "KELIX_TEST_RESULTS" in os.environ:
    sys.meta_path.insert(0, ImportWatcher())

# If there is no other, site takes the ImportError as it would have.
ours = sys.modules.pop("sitecustomize")  # Python 2 clears a module that nothing refers to
__import__("sitecustomize")
