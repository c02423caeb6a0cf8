"""Run an encoder on ONNX Runtime, for encoder_speed.py.

A model is exported once, into fedpriv/onnx in the user's cache folder.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnxruntime
import torch

CACHE = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache") / "fedpriv" / "onnx"


def export(model: torch.nn.Module, path: Path) -> None:
    ids = torch.full((3, 7), 100)
    mask = torch.ones_like(ids)
    mask[0, -1] = 0  # With no padding, transformers would leave the mask out.
    axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder) / path.name
        torch.onnx.export(
            model,
            (ids, mask),
            partial,
            input_names=["ids", "mask"],
            dynamic_shapes=(axes, axes),
            external_data=False,
            verbose=False,
        )
        partial.rename(path)


def load(
    name: str, model: torch.nn.Module
) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    path = CACHE / f"{name}-torch-{torch.__version__}.onnx"
    if not path.exists():
        export(model, path)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def forward(ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        (vectors,) = session.run(None, {"ids": ids.numpy(), "mask": mask.numpy()})
        return torch.from_numpy(vectors)

    return forward
