"""Writes kge/testdata/pykeen.json: PyKEEN's scores on seeded vectors.

python benchmarks/peers/kge_reference.py > kge/testdata/pykeen.json
"""

import json

import torch
from pykeen.nn import modules

DIM = 6


def unit(x: torch.Tensor) -> torch.Tensor:
    return x / x.abs().square().sum().sqrt()


def flat(x: torch.Tensor) -> list[float]:
    """Lays a vector out as fedpriv does: real parts, then imaginary parts."""
    return [float(v) for v in (torch.cat([x.real, x.imag]) if x.is_complex() else x)]


def case(name: str, interaction: torch.nn.Module, dtype: torch.dtype) -> dict[str, object]:
    head, relation, tail = (unit(torch.randn(DIM, dtype=dtype)) for _ in range(3))
    if name == "rotate":
        relation = relation / relation.abs()
        # PyKEEN takes the L2 norm of the moduli, and the RotatE paper their sum.
        # On one coordinate the two agree, so the sum is of one score a coordinate.
        score = interaction(head[:, None], relation[:, None], tail[:, None]).sum()
    else:
        score = interaction(head, relation, tail)
    return {"model": name, "head": flat(head), "relation": flat(relation), "tail": flat(tail), "score": float(score)}


def main() -> None:
    torch.manual_seed(1)
    models = [
        ("transe", modules.TransEInteraction(p=2), torch.float32),
        ("distmult", modules.DistMultInteraction(), torch.float32),
        ("complex", modules.ComplExInteraction(), torch.complex64),
        ("rotate", modules.RotatEInteraction(), torch.complex64),
    ]
    print("[\n" + ",\n".join(json.dumps(case(*model)) for model in models for _ in range(3)) + "\n]")


if __name__ == "__main__":
    main()
