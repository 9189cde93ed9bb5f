"""The process in which the everybit command runs Python kernels."""

import hashlib
import os
import pkgutil
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from . import _engine
from ._target import Target


def run_file(path: Path, target: Target, is_built_in: bool) -> ModuleType:
    source = path.read_bytes()
    target.fingerprint = hashlib.sha256(source).hexdigest()[:16]
    # A built-in target has the name of the package that it imports.
    if not is_built_in:
        sys.path.insert(0, str(path.parent))
    # Pickle and dataclasses look for it by name. An import would write bytecode beside it.
    name = "everybit_" + target.name.replace(".", "_")
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), module.__dict__)
    return module


def load(
    library: bytes, symbol: str, operation: str, arrays: Any, device: str, is_built_in: bool
) -> Target | str:
    name = os.fsdecode(library)
    is_file = name.endswith(".py")
    target = Target(Path(name).stem if is_file else name.partition(".")[0])
    if is_file and not os.path.isfile(name):
        return f"unknown file '{name}'"
    try:
        module = (
            run_file(Path(name), target, is_built_in) if is_file else pkgutil.resolve_name(name)
        )
        try:
            function: Any = reduce(getattr, (symbol or "register").split("."), module)
        except AttributeError:
            return f"{name} has no function {symbol or 'register'}"
        if symbol:
            target.add(operation, function, arrays=arrays, device=device or None, label=symbol)
        else:
            function(target)
    except ModuleNotFoundError as error:
        if not is_built_in:
            return f"{name}: {error}"
        target.skip_reason = f"{error.name} is not installed"
    except _engine.UsageError as error:
        return f"{name}: {error}"
    return target


if __name__ == "__main__":
    _engine.serve(int(sys.argv[1]), int(sys.argv[2]), load)
