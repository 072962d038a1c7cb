"""The build hook that puts the console in a wheel."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ConsoleHook(BuildHookInterface):
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # a checkout builds it with `make setup`
            return
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit("Building Midwatch's console needs Node 20 or newer, with npm on the PATH.")
        # In a copy, so that the checkout's own node_modules is left alone.
        self._scratch = tempfile.TemporaryDirectory()
        web = Path(self._scratch.name, "web")
        shutil.copytree(Path(self.root, "web"), web, ignore=shutil.ignore_patterns("node_modules"))
        subprocess.run([npm, "ci", "--omit=dev"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
        built = Path(self._scratch.name, "src", "midwatch", "console", "static")
        build_data["force_include"][str(built)] = "midwatch/console/static"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()
