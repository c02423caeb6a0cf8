"""Time a peer at the job of `parts train` in benchmarks/timing.

    python benchmarks/peers/kge_speed.py graph.tsv --model transe --loop by-hand

The graph is tab-separated. For each batch size, a fresh model trains for about
a second after a step that is not timed, and a line of JSON gives its triples a
second. Reading the graph and making the model are not timed.
"""

import argparse
import contextlib
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

import kge_rows

LOOPS = {"by-hand": kge_rows.ByHand, "autograd": kge_rows.Autograd}
# PyKEEN steps on every row, so it gains from batches that overflow the cache.
BATCH_SIZES = {
    "by-hand": [250, 500, 1000, 4000],
    "autograd": [500, 2000, 8000],
    "pykeen": [8000, 32000],
}
SECONDS = 1.0


class TimeIsUp(Exception):
    pass


class Stopwatch:
    """Counts the triples of every step but the first."""

    def __init__(self) -> None:
        self.start: float | None = None
        self.triples = 0
        self.per_second = 0.0

    def lap(self, triples: int) -> None:
        now = time.perf_counter()
        if self.start is None:
            self.start = now
            return
        self.triples += triples
        self.per_second = self.triples / (now - self.start)
        if now - self.start > SECONDS:
            raise TimeIsUp


def read_triples(path: Path) -> torch.Tensor:
    lines = path.read_text(encoding="utf-8").splitlines()
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    columns = (entities, relations, entities)
    ids = [
        names.setdefault(name, len(names))
        for line in lines
        for names, name in zip(columns, line.split("\t"), strict=True)
    ]
    return torch.from_numpy(np.array(ids)).view(-1, 3)


def sizes(triples: torch.Tensor) -> tuple[int, int]:
    return int(triples[:, ::2].max()) + 1, int(triples[:, 1].max()) + 1


def train_rows(
    job: argparse.Namespace, triples: torch.Tensor, batch_size: int, watch: Stopwatch
) -> None:
    model = kge_rows.MODELS[job.model]
    trainer = LOOPS[job.loop](model, *sizes(triples), job.dim, job.negatives)
    batch_size -= batch_size % job.negatives
    while True:
        trainer.step(triples[torch.randint(len(triples), (batch_size,))])
        watch.lap(batch_size)


def train_pykeen(
    job: argparse.Namespace, triples: torch.Tensor, batch_size: int, watch: Stopwatch
) -> None:
    # Importing PyKEEN takes seconds that the other loops need not spend.
    from pykeen import losses, models, training
    from pykeen.triples import CoreTriplesFactory

    class Laps(training.TrainingCallback):
        def post_batch(self, epoch: int, batch: Any, **kwargs: Any) -> None:
            watch.lap(len(batch["positives"]))

    options: dict[str, dict[str, Any]] = {
        "transe": {"scoring_fct_norm": 2},
        "distmult": {"regularizer": None},
        "complex": {"regularizer": None},
        "rotate": {},
    }
    factory = CoreTriplesFactory.create(triples)
    model = models.model_resolver.make(
        job.model,
        options[job.model],
        triples_factory=factory,
        embedding_dim=job.dim,
        loss=losses.MarginRankingLoss(kge_rows.MARGIN),
        random_seed=1,
    )
    training.SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=torch.optim.Adagrad(model.parameters(), fused=True),
        negative_sampler_kwargs={
            "num_negs_per_pos": job.negatives,
            "corruption_scheme": ["tail"],
        },
        automatic_memory_optimization=False,
    ).train(
        triples_factory=factory,
        num_epochs=1_000_000,
        batch_size=batch_size,
        callbacks=Laps,
        use_tqdm=False,
        pin_memory=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--model", choices=kge_rows.MODELS, required=True)
    parser.add_argument("--loop", choices=BATCH_SIZES, required=True)
    parser.add_argument("--dim", type=int, default=256)
    parser.add_argument("--negatives", type=int, default=10)
    job = parser.parse_args()
    triples = read_triples(job.graph)
    train = train_pykeen if job.loop == "pykeen" else train_rows
    for batch_size in BATCH_SIZES[job.loop]:
        watch = Stopwatch()
        with contextlib.suppress(TimeIsUp):
            train(job, triples, min(batch_size, len(triples)), watch)
        result = {"batch_size": batch_size, "per_second": round(watch.per_second)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
