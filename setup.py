"""Compiles the kernels into the wheel. If that fails, they are compiled on first use."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

SNAPSHOTS = ("ready_english-", "build_character_table-")  # large, and quick to make


def compile_kernels(root: Path) -> None:
    compiled = root / "spacy_hmm_tagger" / "compiled"
    families = runpy.run_path(str(compiled / "families.py"))["FAMILIES"]
    family, _ = families[platform.machine().lower()]
    kernels, start = compiled / "kernels", time.time() - 1
    kernels.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as cache:
        settings = {name: value for name, value in os.environ.items() if "NUMBA_" not in name}
        settings |= {"NUMBA_CPU_NAME": family, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": cache}
        settings["PYTHONDONTWRITEBYTECODE"] = "1"
        settings["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.getenv("PYTHONPATH")]))
        command = [sys.executable, "-m", "spacy_hmm_tagger", "compile"]
        try:
            subprocess.run(command, cwd=root, env=settings, check=True)
        finally:
            for path in Path(cache).glob("*/*"):
                if not path.name.startswith(SNAPSHOTS):
                    shutil.copyfile(path, kernels / path.name)
            for path in kernels.iterdir():  # of an earlier build; using a file renews its time
                if path.stat().st_mtime < start:
                    path.unlink()


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            try:
                compile_kernels(Path(self.build_lib).resolve())
            except (KeyError, OSError, subprocess.CalledProcessError) as error:
                self.warn(f"kernels will be compiled on first use ({error!r})")


setup(cmdclass={"build_py": BuildWithKernels})
