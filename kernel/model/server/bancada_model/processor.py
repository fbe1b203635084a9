"""Where OpenVINO's own choice of code for this CPU is not the fastest."""

from pathlib import Path

_FEATURES = set(Path("/proc/cpuinfo").read_text().split())

# On AMX, a reply's steps take nearly twice as long as on VNNI, which outweighs a faster prompt.
HAS_AMX = "amx_int8" in _FEATURES

# With AVX2 alone, an integer MatMul falls back to a general routine, which makes a reply's steps
# five times as long as those of the same product written as a 1x1 convolution.
PREFERS_CONVOLUTIONS = "avx2" in _FEATURES and not _FEATURES & {"avx512bw", "avx_vnni"}
