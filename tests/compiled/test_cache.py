"""The cache of compiled kernels, in processes of their own."""

import os
import platform
import tempfile
from pathlib import Path

import pytest
from helpers import ROOT, python

# Prints whether it had to compile. All is imported first, since another user may not be able to.
PROGRAM = """
import os, sys
import numba.np.arrayobj, numba.core.boxing, numba.typed.typedlist
from spacy_hmm_tagger.data import strings
if "PROCESSOR" in os.environ:
    import llvmlite.binding
    llvmlite.binding.get_host_cpu_name = lambda: os.environ["PROCESSOR"]
sys.prefix = os.environ["PREFIX"]
if "USER_ID" in os.environ:
    os.setgid(int(os.environ["USER_ID"])), os.setuid(int(os.environ["USER_ID"]))
assert strings.Strings.of(["a", "bc"]).sizes.tolist() == [1, 2]
print(bool(strings.between_zeros.stats.cache_misses))
"""


@pytest.fixture
def prefix():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def compiles(prefix, **env):
    homeless = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull, "NUMBA_CACHE_DIR": ""}
    result = python("-c", PROGRAM, env={**homeless, "PREFIX": str(prefix), **env})
    assert result.stderr == b""
    return result.stdout.strip() == b"True"


def test_it_is_reused_and_lies_outside_the_package(prefix):
    assert [compiles(prefix), compiles(prefix)] == [True, False]
    files = (path for path in (ROOT / "spacy_hmm_tagger").rglob("__pycache__/*"))
    assert {path.suffix for path in files} <= {".pyc"}


@pytest.mark.parametrize("kept", [0, 1000])
def test_a_damaged_file_is_rebuilt(prefix, kept):
    compiles(prefix)
    (path,) = prefix.rglob("between_zeros-*")
    path.write_bytes(path.read_bytes()[:kept])
    assert [compiles(prefix), compiles(prefix)] == [True, False]


def test_with_nowhere_to_write_it_compiles_each_time(prefix):
    (prefix / "var").touch()  # a file blocks the folder, even for root
    assert [compiles(prefix), compiles(prefix)] == [True, True]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
@pytest.mark.parametrize("named", [False, True])
def test_a_user_with_no_home_reads_what_root_compiled(prefix, named):
    env = {"NUMBA_CACHE_DIR": str(prefix / "kernels")} if named else {}
    assert compiles(prefix, **env)
    assert not compiles(prefix, USER_ID="65534", **env)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
def test_a_snapshot_is_built_where_no_folder_may_be_entered(prefix):
    prefix.chmod(0o700)
    program = (
        "import os; from spacy_hmm_tagger.compiled import cache, snapshots;"
        "cache.file_name = lambda *_: 'list-1'; os.setuid(65534); print(snapshots.kept(list))"
    )
    assert python("-c", program, env={"NUMBA_CACHE_DIR": str(prefix / "a")}).stdout == b"[]\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 processors")
def test_code_for_a_named_processor_is_read_on_another(prefix):
    portable = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
    assert [compiles(prefix, PROCESSOR=name) for name in ("nehalem", "core2")] == [True, True]
    runs = [compiles(prefix, PROCESSOR=name, **portable) for name in ("nehalem", "core2")]
    assert runs == [True, False]


UNUSED_KERNELS = """
import gc, importlib, pkgutil, numba, spacy_hmm_tagger as package
from spacy_hmm_tagger.cli import app
from spacy_hmm_tagger.compiled.cache import KernelCache
app(["compile"], standalone_mode=False)
for module in pkgutil.walk_packages(package.__path__, "spacy_hmm_tagger."):
    importlib.import_module(module.name)
kernels = [x for x in gc.get_objects() if type(x) is numba.core.registry.CPUDispatcher]
kernels = [x for x in kernels if isinstance(x._cache, KernelCache)]
print(len(kernels) > 50, *(x.__name__ for x in kernels if not x.signatures))
"""


def test_compile_reaches_every_kernel():
    said, unused = python("-c", UNUSED_KERNELS).stdout.decode().splitlines()
    assert Path(said.removeprefix("The compiled code is in ")).is_dir()
    assert unused == "True"
