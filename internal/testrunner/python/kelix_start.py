"""Waits for a test runner to be imported, and hands over to the sitecustomize that kelix's hides.

Every Python of a check runs this, Python 2 too, so the types are in comments and nothing new is imported.
"""

import os
import sys

SITECUSTOMIZE = globals()["SITECUSTOMIZE"]  # type: str
FOLDER = os.path.dirname(SITECUSTOMIZE)
HOOKS = {"_pytest.config": "kelix_pytest", "unittest": "kelix_unittest"}
Module = type(sys)


def load(name):
    # type: (str) -> Module
    if name not in sys.modules:
        module = Module(name)
        vars(module)["FOLDER"] = FOLDER
        with open(os.path.join(FOLDER, name + ".py"), "rb") as source:
            exec(compile(source.read(), "<" + name + ">", "exec"), vars(module))
        sys.modules[name] = module
    return sys.modules[name]


class ImportWatcher:
    def find_spec(self, name, path=None, target=None):  # type: ignore[no-untyped-def]
        if name not in HOOKS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next((spec for spec in specs if spec), None)
        # Other kinds of loader serve many modules.
        if spec and getattr(spec.loader, "name", None) == name:
            self.hook_after(spec.loader, HOOKS[name])
        return spec

    def hook_after(self, loader, hook):  # type: ignore[no-untyped-def]
        def exec_module(module):
            # type: (Module) -> None
            del loader.exec_module
            loader.exec_module(module)
            try:
                load("kelix_failure")
                load("kelix_results")
                load(hook).install(module)
            except Exception:
                pass  # the tests run as they would without kelix

        loader.exec_module = exec_module


sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
# The wrapper's call has arrived. A program that starts itself again is not a shim that hands the call back.
if os.path.basename(os.environ.get("KELIX_WRAPPED_CALL", "")).startswith("python"):
    del os.environ["KELIX_WRAPPED_CALL"]
if sys.version_info >= (3, 7) and "KELIX_TEST_RESULTS" in os.environ:
    sys.meta_path.insert(0, ImportWatcher())

# If there is no other, site takes the ImportError as it would have.
ours = sys.modules.pop("sitecustomize")
__import__("sitecustomize")
