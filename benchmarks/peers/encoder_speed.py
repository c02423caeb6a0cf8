"""Time transformers on PyTorch at the job of BenchmarkEncode in qa/encoder.

    python benchmarks/peers/encoder_speed.py QUESTIONS --count 2000

It tokenises the first distinct questions of a file in MetaQA's format, sorts
them by length, and takes the first token's vector of each. Loading the model
is not timed. It prints a line of JSON for each model, precision and batch size.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
import transformers

MAX_TOKENS = 64
MODELS = {
    "distilbert": "distilbert/distilbert-base-uncased",
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
}
PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16}


def read_questions(path: Path) -> list[str]:
    """Return each line's question, without the brackets around its topic."""
    with path.open(encoding="utf-8") as lines:
        return [
            line.rstrip("\n").split("\t")[0].replace("[", "").replace("]", "")
            for line in lines
        ]


def encode(
    model: Any, tokenizer: Any, questions: list[str], batch_size: int
) -> torch.Tensor:
    ids = tokenizer(questions, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
    vectors = torch.empty(len(ids), model.config.hidden_size)
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        batch = tokenizer.pad(
            {"input_ids": [ids[i] for i in rows]}, return_tensors="pt"
        )
        with torch.inference_mode():
            vectors[rows] = model(**batch).last_hidden_state[:, 0].float()
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--encoder", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument(
        "--precision", nargs="+", choices=PRECISIONS, default=list(PRECISIONS)
    )
    parser.add_argument("--batch-size", nargs="+", type=int, default=[64])
    arguments = parser.parse_args()
    questions = list(dict.fromkeys(read_questions(arguments.questions)))[
        : arguments.count
    ]

    for encoder in arguments.encoder:
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[encoder])
        for precision in arguments.precision:
            model = transformers.AutoModel.from_pretrained(
                MODELS[encoder], dtype=PRECISIONS[precision]
            )
            for batch_size in arguments.batch_size:
                encode(model, tokenizer, questions[:batch_size], batch_size)  # Warm up.
                start = time.perf_counter()
                encode(model, tokenizer, questions, batch_size)
                seconds = time.perf_counter() - start
                result = {
                    "encoder": encoder,
                    "precision": precision,
                    "batch_size": batch_size,
                    "threads": torch.get_num_threads(),
                    "questions": len(questions),
                    "questions_per_second": round(len(questions) / seconds, 1),
                }
                print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
