"""Runs a GGUF model on OpenVINO, behind the part of llama-server's API that the kernel uses."""

import os
import sys

from . import processor

# Importing openvino imports its converter, which reports to Intel if it finds this module.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

if processor.HAS_AMX:
    os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX512_CORE_VNNI"
