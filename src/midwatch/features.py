"""Finds the features' modules by name, so that adding a feature edits no central list."""

import functools
import importlib
from pathlib import Path
from types import ModuleType


@functools.cache
def feature_modules(name: str) -> list[ModuleType]:
    """Every `midwatch.<feature>.<name>`, and `<topic>_<name>` where a feature has several."""
    package = Path(__file__).parent
    paths = sorted([*package.glob(f"*/{name}.py"), *package.glob(f"*/*_{name}.py")])
    return [importlib.import_module(f"midwatch.{path.parent.name}.{path.stem}") for path in paths]
