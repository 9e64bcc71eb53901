"""Puts what `make python` builds into the wheel."""

import os
import subprocess
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="cube-wheel-")
        jobs = len(os.sched_getaffinity(0))
        command = ["make", f"-j{jobs}", "python", f"BUILD={self.folder.name}"]
        subprocess.run(command, cwd=self.root, check=True)
        files = {f"{self.folder.name}/package/cube": "cube"}
        build_data.update(pure_python=False, force_include=files, force_include_editable=files)
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
