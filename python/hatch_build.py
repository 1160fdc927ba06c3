"""Builds the library with Cargo, and puts it into the wheel."""

from __future__ import annotations

import json
import shutil
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CargoHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Thalweg has no editable install: leave out -e")
        if not shutil.which("cargo"):
            raise RuntimeError("building Thalweg needs Rust 1.88 or later and a C++17 compiler, and there is no cargo")
        command = ["cargo", "build", "--release", "--locked", "--lib", "--message-format=json-render-diagnostics"]
        log = subprocess.run(command, cwd=self.root, stdout=subprocess.PIPE, check=True).stdout
        files = [name for line in log.splitlines() for name in json.loads(line).get("filenames", [])]
        (library,) = (name for name in files if name.endswith("/libthalweg.so"))
        build_data["force_include"][library] = "thalweg/libthalweg.so"
        # With ctypes, one wheel serves every Python.
        build_data |= {"pure_python": False, "tag": f"py3-none-{sysconfig.get_platform().replace('-', '_')}"}
