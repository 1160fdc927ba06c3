"""python -m thalweg: puts the plugin into a ParaView, or says what this build can do."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from . import _install
from ._library import ThalwegError, gpu_problem, has_gpu_code, version


def _describe() -> str:
    code = "with GPU code" if has_gpu_code() else "built without nvcc, so for the CPU only"
    return f"Thalweg {version()}, {code}; {gpu_problem() or 'it runs on the GPU'}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m thalweg", description="Without a command, describes this build.")
    commands = parser.add_subparsers(dest="command")
    for name, purpose in [("install-plugin", "puts the filters into a ParaView"), ("remove-plugin", "takes them out")]:
        command = commands.add_parser(name, help=purpose)
        command.add_argument(
            "paraview", nargs="?", type=Path, help="its folder, or one of its programs [default: on the PATH]"
        )
        command.add_argument(
            "--into", type=Path, metavar="DIR", help="a folder for PV_PLUGIN_PATH, in place of its own"
        )
    arguments = parser.parse_args()
    try:
        if arguments.command == "remove-plugin":
            _install.remove(arguments.paraview, arguments.into)
            return 0
        print(_describe())
        if arguments.command == "install-plugin":
            _install.install(arguments.paraview, arguments.into)
    except (ThalwegError, OSError) as error:
        print(f"thalweg: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
