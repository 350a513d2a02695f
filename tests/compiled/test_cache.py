"""The cache of compiled kernels, in processes of their own."""

import os
import platform
import tempfile
import time
from pathlib import Path

import llvmlite.binding
import pytest
from helpers import NOTICE, ROOT, python

# Prints whether it had to compile. All is imported first, since another user may not be able to.
PROGRAM = """
import os, sys
import numba.np.arrayobj, numba.core.boxing, numba.typed.typedlist
from spacy_hmm_tagger.data import strings
if "PROCESSOR" in os.environ:
    import llvmlite.binding
    llvmlite.binding.get_host_cpu_name = lambda: os.environ["PROCESSOR"]
if "BUILT" in os.environ:
    import pathlib, llvmlite.binding
    from spacy_hmm_tagger.compiled import cache, numba_cache
    cache.BUILT = numba_cache.BUILT = pathlib.Path(os.environ["BUILT"])
    features = llvmlite.binding.get_host_cpu_features()
    features[os.environ.get("LACKS", "none")] = False
    llvmlite.binding.get_host_cpu_features = lambda: features
os.umask(0o002)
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
    result = python(
        "-c", PROGRAM, hides_notice=False, env={**homeless, "PREFIX": str(prefix), **env}
    )
    has_compiled = result.stdout.strip() == b"True"
    assert result.stderr.splitlines() == [NOTICE.strip()] * has_compiled
    return has_compiled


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
        "cache.namer = lambda _: lambda: 'list-1'; os.setuid(65534); print(snapshots.kept(list)())"
    )
    assert python("-c", program, env={"NUMBA_CACHE_DIR": str(prefix / "a")}).stdout == b"[]\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 processors")
def test_code_for_a_named_processor_is_read_on_another(prefix):
    portable = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
    assert [compiles(prefix, PROCESSOR=name) for name in ("nehalem", "core2")] == [True, True]
    runs = [compiles(prefix, PROCESSOR=name, **portable) for name in ("nehalem", "core2")]
    assert runs == [True, False]


@pytest.mark.skipif(not llvmlite.binding.get_host_cpu_features().get("avx2"), reason="needs AVX2")
def test_a_wheels_code_is_loaded_only_where_the_processor_has_its_features(prefix):
    family = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
    assert compiles(prefix, NUMBA_CACHE_DIR=str(prefix / "wheel"), **family)
    built = {"BUILT": str(prefix / "wheel" / "spacy-hmm-tagger")}
    assert not compiles(prefix, **built)
    for feature in ("avx2", "bmi2", "movbe"):
        assert compiles(prefix, LACKS=feature, NUMBA_CACHE_DIR=str(prefix / feature), **built)
    assert compiles(prefix, NUMBA_CPU_FEATURES="-avx2", **built)
    assert compiles(prefix, NUMBA_ENABLE_AVX="0", **built)


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs POSIX")
def test_what_others_could_have_written_is_not_loaded(prefix):
    compiles(prefix)
    (path,) = prefix.rglob("between_zeros-*")
    assert [own.stat().st_mode & 0o022 for own in (path, *path.parents[:3])] == [0] * 4
    path.chmod(0o664)
    assert [compiles(prefix), compiles(prefix)] == [True, False]
    path.parent.chmod(0o777)
    assert compiles(prefix)
    if os.geteuid() == 0:
        os.chown(path, 65534, 65534)
        assert compiles(prefix)


def test_files_that_lie_unused_are_cleared_away(prefix):
    folder = prefix / "var" / "cache" / "spacy-hmm-tagger"
    folder.mkdir(0o755, parents=True)
    old, recent, foreign = (folder / name for name in ("a-" + "0" * 32, "b-" + "0" * 32, "notes"))
    for path, days in ((old, 31), (recent, 29), (foreign, 31)):
        path.touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    compiles(prefix)
    assert [path.exists() for path in (old, recent, foreign)] == [False, True, True]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
def test_another_users_link_is_not_followed(prefix):
    (team := prefix / "team").mkdir()
    team.chmod(0o775)
    (link := prefix / "spacy-hmm-tagger").symlink_to(team)
    os.lchown(link, 65534, 65534)
    assert compiles(prefix, NUMBA_CACHE_DIR=str(prefix))
    assert team.stat().st_mode & 0o777 == 0o775 and not any(team.iterdir())


def test_code_is_kept_under_the_source_that_it_was_imported_from(prefix):
    source = "from spacy_hmm_tagger.compiled.jit import kernel\nanswer = kernel(lambda: {})\n"
    (prefix / "edited.py").write_text(source.format(1))
    edit = f"open('edited.py', 'w').write({source.format(100)!r})"
    options = {"cwd": prefix, "env": {"NUMBA_CACHE_DIR": str(prefix)}}
    assert (
        python("-c", f"import edited; {edit}; print(edited.answer())", **options).stdout == b"1\n"
    )
    assert python("-c", "import edited; print(edited.answer())", **options).stdout == b"100\n"


def test_a_new_snapshot_is_mapped_and_old_ones_go(prefix):
    (folder := prefix / "spacy-hmm-tagger").mkdir(0o755)
    program = (
        "import numpy; from spacy_hmm_tagger.compiled import cache, snapshots;"
        "cache.namer = lambda _: lambda: 'ones-1';"
        "print(snapshots.kept(lambda: numpy.ones(9))().flags.owndata)"
    )
    for _ in ("built", "found"):
        (old := folder / ("old-" + "0" * 32)).touch()
        os.utime(old, (0, 0))
        assert python("-c", program, env={"NUMBA_CACHE_DIR": str(prefix)}).stdout == b"False\n"
        assert not old.exists()


def test_compile_fails_where_it_can_keep_nothing():
    env = {"NUMBA_CACHE_DIR": f"{os.devnull}/x"}
    result = python("-m", "spacy_hmm_tagger", "compile", check=False, env=env)
    assert result.returncode == 1 and b"cannot be written" in result.stderr


def test_without_the_compiler_there_is_a_clear_error():
    result = python("-m", "spacy_hmm_tagger", "tag", check=False, env={"NUMBA_DISABLE_JIT": "1"})
    assert result.returncode == 1 and result.stderr.endswith(b"unset NUMBA_DISABLE_JIT\n")
    assert b"Traceback" not in result.stderr


UNUSED_KERNELS = """
import gc, importlib, pkgutil, numba, spacy_hmm_tagger as package
from spacy_hmm_tagger.cli import app
from spacy_hmm_tagger.compiled.numba_cache import KernelCache
app(["compile", "--jobs", "1"], standalone_mode=False)
for module in pkgutil.walk_packages(package.__path__, "spacy_hmm_tagger."):
    importlib.import_module(module.name)
kernels = [x for x in gc.get_objects() if type(x) is numba.core.registry.CPUDispatcher]
kernels = [x for x in kernels if isinstance(x._cache, KernelCache)]
print(len(kernels) > 50, *(x.__name__ for x in kernels if not x.signatures))
"""


def test_compile_reaches_every_kernel():
    said, unused = python("-c", UNUSED_KERNELS).stdout.decode().splitlines()
    assert Path(
        said.removeprefix("All is ready. What did not come with the package is in ")
    ).is_dir()
    assert unused == "True"
