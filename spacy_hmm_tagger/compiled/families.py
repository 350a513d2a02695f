"""The processors that a wheel's kernels are compiled for."""

_X86_64_V3 = (
    "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"
)

# By machine: LLVM's name of a family, and the features that its code may use.
FAMILIES: dict[str, tuple[str, list[str]]] = {
    **dict.fromkeys(("x86_64", "amd64"), ("x86-64-v3", _X86_64_V3.split())),
    **dict.fromkeys(("aarch64", "arm64"), ("generic", [])),
}
