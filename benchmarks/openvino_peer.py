"""MobileStyleGAN as its author ships it, run by OpenVINO: the parity reference and speed peer."""

import sys
import zipfile
from typing import Any

import numpy as np

from ppe_core.files import sources
from ppe_core.files.download import obtain


def compile_network(name: str, **settings: str) -> Any:
    """`name` is "MappingNetwork" or "SynthesisNetwork"."""
    # Importing OpenVINO would otherwise report its use to Intel.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    with zipfile.ZipFile(obtain(sources.MOBILE)) as wheel:
        graph, weights = (wheel.read(f"random_face/data/{name}.{end}") for end in ("xml", "bin"))
    core = openvino.Core()
    model = core.read_model(graph, openvino.Tensor(np.frombuffer(weights, np.uint8).copy()))
    return core.compile_model(model, "CPU", settings)
