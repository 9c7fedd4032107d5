"""Points editable installs at the room. An environment outside the project would import the user's working tree."""
import importlib.machinery
import os
import sys


def _move_editable_installs():
    root, room = os.environ["AGENTGUARD_ROOT"], os.environ["AGENTGUARD_WORKSPACE"]

    def move(path):
        return room + path[len(root) :] if (path + "/").startswith(root + "/") else path

    sys.path[:] = [move(path) for path in sys.path]
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping, namespaces = getattr(finder, "MAPPING", {}), getattr(finder, "NAMESPACES", {})
            mapping.update({package: move(path) for package, path in mapping.items()})
            namespaces.update({package: [move(path) for path in paths] for package, paths in namespaces.items()})


def _run_the_one_that_this_hides():
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(type(sys)("sitecustomize"))


_move_editable_installs()
_run_the_one_that_this_hides()
