"""Finds the features' modules by name and their services by type, so that adding a feature edits no central list."""

import asyncio
import functools
import importlib
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

Service = TypeVar("Service")


class Services:
    """A node's long-lived objects by their types, for routes and tools."""

    def __init__(self) -> None:
        self._by_type: dict[type, Any] = {}

    def add(self, *services: object) -> None:
        self._by_type |= {type(service): service for service in services}

    def __getitem__(self, kind: type[Service]) -> Service:
        service: Service = self._by_type[kind]
        return service


async def load(module: str) -> None:
    """Await this before importing, inside a function, a module that would hold up the event loop for a second."""
    await asyncio.to_thread(importlib.import_module, module)


@functools.cache
def feature_modules(name: str) -> list[ModuleType]:
    """Every `midwatch.<feature>.<name>`, and `<topic>_<name>` where a feature has several."""
    package = Path(__file__).parent
    paths = sorted([*package.glob(f"*/{name}.py"), *package.glob(f"*/*_{name}.py")])
    return [importlib.import_module(f"midwatch.{path.parent.name}.{path.stem}") for path in paths]
