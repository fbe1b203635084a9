"""Runs a GGUF model on OpenVINO, behind the part of llama-server's API that the kernel uses."""

import os
import sys
from pathlib import Path

# Importing openvino imports its converter, which reports to Intel if it finds this module.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

# On AMX, a reply's steps take nearly twice as long as on VNNI, which outweighs a faster prompt.
if "amx_int8" in Path("/proc/cpuinfo").read_text().split():
    os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE_VNNI"
