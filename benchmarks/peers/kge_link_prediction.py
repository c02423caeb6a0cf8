"""Trains PyKEEN's four models on FB15k-237 and prints filtered MRR and triples/s.

The settings are those of BenchmarkLinkPrediction in package kge: 64 coordinates,
inverse triples, ten uniform negative tails, margin 1, and the first 2,000 test
triples in both directions. PyKEEN averages its loss over the negatives and steps
with Adam on batches, where fedpriv takes the hardest and steps row by row.

    python benchmarks/peers/kge_link_prediction.py DATA/fb15k-237 EPOCHS
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pykeen import models
from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import MarginRankingLoss
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import TriplesFactory


def read(path: Path, limit: int | None = None) -> np.ndarray:
    return np.array([line.split("\t") for line in path.read_text().splitlines()[:limit]])


def main() -> None:
    folder, epochs = Path(sys.argv[1]), int(sys.argv[2])
    train = TriplesFactory.from_labeled_triples(read(folder / "train.txt"), create_inverse_triples=True)
    known = [train.mapped_triples, *(train.map_triples(read(folder / name)) for name in ("valid.txt", "test.txt"))]
    test = train.map_triples(read(folder / "test.txt", 2000))
    kinds: list[tuple[Any, dict[str, Any]]] = [
        (models.TransE, {"scoring_fct_norm": 2}),
        (models.DistMult, {"regularizer": None}),
        (models.ComplEx, {"regularizer": None, "entity_initializer": "xavier_uniform"}),
        (models.RotatE, {}),
    ]
    for kind, options in kinds:
        model = kind(triples_factory=train, embedding_dim=64, loss=MarginRankingLoss(1.0), random_seed=1, **options)
        loop = SLCWATrainingLoop(
            model=model,
            triples_factory=train,
            optimizer=torch.optim.Adam(model.parameters(), lr=0.01),
            negative_sampler_kwargs={"num_negs_per_pos": 10, "corruption_scheme": ["tail"]},
            automatic_memory_optimization=False,
        )
        start = time.perf_counter()
        loop.train(triples_factory=train, num_epochs=epochs, batch_size=2048, use_tqdm=False, pin_memory=False)
        rate = 2 * train.num_triples * epochs / (time.perf_counter() - start)
        result = RankBasedEvaluator().evaluate(model, test, batch_size=8, additional_filter_triples=known, use_tqdm=False)
        print(f"{kind.__name__}\t{result.get_metric('both.realistic.mrr'):.3f} MRR\t{rate:.0f} triples/s", flush=True)


if __name__ == "__main__":
    main()
