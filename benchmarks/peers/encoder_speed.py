"""Time transformers and ONNX Runtime at the job of BenchmarkEncode in qa/encoder.

    python benchmarks/peers/encoder_speed.py QUESTIONS --count 2000

It tokenises the first distinct questions of a file in MetaQA's format or in JSON
Lines, sorts them by length, and takes the first token's vector of each. Loading
the model is not timed. It prints a line of JSON for each pass: one at each batch
size, and one more at the best, when every shape is warm.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

import encoder_onnx

MAX_TOKENS = 64
MODELS = {
    "distilbert": "distilbert/distilbert-base-uncased",
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
}
RUNTIMES = {"fp32": torch.float32, "bf16": torch.bfloat16, "onnx": torch.float32}

# From token ids and their attention mask to the first token's vectors.
Forward = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


class FirstToken(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.model(ids, attention_mask=mask).last_hidden_state
        return states[:, 0].float()


def read_questions(path: Path) -> list[str]:
    """Return each line's question, without the brackets around its topic."""
    with path.open(encoding="utf-8") as lines:
        if path.suffix == ".jsonl":
            return [json.loads(line)["question"] for line in lines]
        return [
            line.rstrip("\n").split("\t")[0].replace("[", "").replace("]", "")
            for line in lines
        ]


def encode(
    forward: Forward, tokenizer: Any, questions: list[str], batch_size: int
) -> torch.Tensor:
    ids = tokenizer(questions, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
    vectors = []
    for start in range(0, len(order), batch_size):
        rows = [ids[i] for i in order[start : start + batch_size]]
        batch = tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        with torch.inference_mode():
            vectors.append(forward(batch["input_ids"], batch["attention_mask"]))
    return torch.cat(vectors)[torch.tensor(order).argsort()]


def load(encoder: str, runtime: str, tokenizer: Any, probe: list[str]) -> Forward:
    """Return a warm model. An exported one must agree with PyTorch on the probe."""
    model = FirstToken(
        transformers.AutoModel.from_pretrained(MODELS[encoder], dtype=RUNTIMES[runtime])
    ).eval()
    expected = encode(model, tokenizer, probe, len(probe))
    forward: Forward = model
    if runtime == "onnx":
        forward = encoder_onnx.load(encoder, model)
        vectors = encode(forward, tokenizer, probe, len(probe))
        torch.testing.assert_close(vectors, expected, rtol=0, atol=1e-3)
    return forward


def time_encoder(
    encoder: str, runtime: str, questions: list[str], batch_sizes: list[int]
) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[encoder])
    forward = load(encoder, runtime, tokenizer, questions[:8])

    def rate(batch_size: int) -> float:
        start = time.perf_counter()
        encode(forward, tokenizer, questions, batch_size)
        per_second = len(questions) / (time.perf_counter() - start)
        result = {
            "encoder": encoder,
            "runtime": runtime,
            "batch_size": batch_size,
            "threads": torch.get_num_threads(),
            "questions": len(questions),
            "per_second": round(per_second, 1),
        }
        print(json.dumps(result), flush=True)
        return per_second

    rate(max(batch_sizes, key=rate))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--encoder", action="append", choices=MODELS)
    parser.add_argument("--runtime", action="append", choices=RUNTIMES)
    parser.add_argument("--batch-size", nargs="+", type=int, default=[64])
    job = parser.parse_args()
    questions = list(dict.fromkeys(read_questions(job.questions)))[: job.count]
    for encoder in job.encoder or MODELS:
        for runtime in job.runtime or RUNTIMES:
            time_encoder(encoder, runtime, questions, job.batch_size)


if __name__ == "__main__":
    main()
