"""Make the values that the tests of qa/encoder compare against.

    python benchmarks/peers/encoder_reference.py METAQA_FOLDER qa/encoder/testdata

It writes three tiny random models, and what Hugging Face's libraries make of
the texts below with those and with the three real models. Of MetaQA's
questions it keeps only a hash of the token ids.
"""

import argparse
import hashlib
import json
import string
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from tokenizers import (
    AddedToken,
    Tokenizer,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from encoder_speed import MAX_TOKENS, MODELS, read_questions

METAQA_FILES = [
    f"{hops}-hop/qa_{part}.txt" for hops in (2, 3) for part in ("dev", "test")
]

# The first few texts get reference vectors as well as ids.
WITH_VECTORS = 4
TEXTS = [
    "who tuned the organs of Zéphyr Åkesson?",
    "what did [MASK] or <mask> sing",
    "東京 <pad> [PAD] 🎬",
    "",
    "Amélie and Léon ate crème brûlée; Ame\u0301lie didn't. ÀÉÎÕÜ ñ ø ł ß ẞ ǅ ﬁn",
    "İstanbul ıI ΟΔΟΣ οδός Москва Йошкар-Ола Tiếng Việt",
    "千と千尋の神隠し ガギグ ｶﾞ 한국어 영화 \U00020000\U0002b820\U0002b920\uf900 ，。「」",
    "مَرْحَبًا שָׁלוֹם हिन्दी ภาษาไทย ١٢٣ ½ ² Ⅳ",
    "👩\u200d👩\u200d👧 ❤\ufe0f 👍🏽 🇫🇷 a🙂b 🥲 ©™ → ∑",
    "nul\x00 bell\x07 esc\x1b[0m del\x7f soft\xadhy zero\u200bwidth \ufeffbom \ufffd \ue000 \u202e",
    "tab\tline\nreturn\r\nvt\x0bff\x0cfs\x1cnel\x85 nbsp\xa0thin\u2009wide\u3000ls\u2028end",
    "  two  and   three \n\n mixed \t\xa0x  ",
    " ",
    "\n",
    "it's we're they've I'm you'll he'd can't IT'S 'tis ''s rock'n'roll ’s",
    "$3.50+4=7.5% (a|b) ^_^ ~`x` <a@b.c> #1 2001: 12,345 — “q” … ¿qué? ¡sí!",
    "a[MASK]b [mask] [MASK][MASK] [ MASK ] [CLS] [SEP][UNK] [MA\x00SK] ##ing",
    "a<mask>b  \t<mask>  c <MASK> <mask><mask> <s></s> <unk> <<mask>>",
    "Zork ZÖRK zorkmid unzorked <tail>  \t after <tail>",
    "newer marks a\u07fdb a\u08e2b a\u2e43b, reclassed a\u1734b a\u1885b a\u166db a\U000111c9b",
    "a" * 100 + " " + "b" * 101,
    "a" + "\u0301" * 40 + "b",
    "the quartet rehearsed unaccompanied, " * 30,
]

BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def tiny_word_piece(cased: bool) -> Tokenizer:
    letters = sorted(set(string.ascii_lowercase + "AILSZéÅøßσςοδ東京千한カ\u0307"))
    pieces = [
        "the",
        "who",
        "what",
        "tun",
        "tune",
        "organ",
        "##ed",
        "##ing",
        "##an",
        "zero",
    ]
    tokens = [*BERT_SPECIALS, *string.punctuation, *string.digits, *letters, *pieces]
    tokens += ["##" + letter for letter in letters]
    tokenizer = Tokenizer(
        models.WordPiece({token: i for i, token in enumerate(tokens)})
    )
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=not cased)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    if cased:
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    else:
        tokenizer.post_processor = processors.TemplateProcessing(
            single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
        )
    tokenizer.add_special_tokens(BERT_SPECIALS)
    tokenizer.add_tokens(["Zork", "zorkmid"])
    return tokenizer


def tiny_byte_pairs() -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    trainer = trainers.BpeTrainer(
        vocab_size=480,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.add_special_tokens(
        [AddedToken("<mask>", lstrip=True), AddedToken("<tail>", rstrip=True)]
    )
    return tokenizer


def write_tiny_model(folder: Path, family: str) -> None:
    """Write a random model. Each family shows another habit of real checkpoints."""
    tokenizer = (
        tiny_byte_pairs() if family == "roberta" else tiny_word_piece(family != "bert")
    )
    sizes = {"hidden_size": 24, "intermediate_size": 40, "num_attention_heads": 3}
    families: dict[str, dict[str, Any]] = {
        "bert": {**sizes, "num_hidden_layers": 2},
        "roberta": {**sizes, "num_hidden_layers": 2, "layer_norm_eps": 0.01},
        "distilbert": {"dim": 24, "hidden_dim": 40, "n_heads": 2, "n_layers": 3},
    }
    settings: dict[str, Any] = families[family] | {
        "model_type": family,
        "vocab_size": tokenizer.get_vocab_size(),
        "max_position_embeddings": MAX_TOKENS + 2,
    }
    build: Any = transformers.AutoModel.from_config  # It has no annotations.
    model = build(transformers.AutoConfig.for_model(**settings))
    torch.manual_seed(0)
    weights = {}
    for name, parameter in model.named_parameters():
        is_gain = name.lower().endswith("norm.weight")
        if family == "bert":
            name = name.replace("Norm.weight", "Norm.gamma").replace(
                "Norm.bias", "Norm.beta"
            )
        prefix = "" if family == "distilbert" else family + "."
        weights[prefix + name] = (0.3 * torch.randn_like(parameter) + is_gain).half()

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})


def spell(ids: list[int]) -> str:
    return " ".join(map(str, ids))


def reference(
    source: str, tokenizer_file: str, metaqa: Path | None
) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """Return a model's token ids, and its vectors under the numbers of their texts."""
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    ids = [tokenizer.encode(text).ids for text in TEXTS]
    record: dict[str, Any] = {"ids": [spell(row) for row in ids]}
    if metaqa:
        record["metaqa"] = {}
        for file in METAQA_FILES:
            encodings = tokenizer.encode_batch(read_questions(metaqa / file))
            lines = "".join(spell(encoding.ids) + "\n" for encoding in encodings)
            record["metaqa"][file] = hashlib.sha256(lines.encode()).hexdigest()

    model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
    with torch.inference_mode():
        states = [
            model(torch.tensor([row])).last_hidden_state[0]
            for row in ids[:WITH_VECTORS]
        ]
    # Half precision halves the real models' files and moves a cosine by about 1e-7.
    return record, {
        str(i): state.half() if metaqa else state for i, state in enumerate(states)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metaqa", type=Path)
    parser.add_argument("testdata", type=Path)
    arguments = parser.parse_args()

    results = {}
    for family, name in MODELS.items():
        folder = arguments.testdata / f"tiny-{family}"
        write_tiny_model(folder, family)
        results[folder.name] = reference(
            str(folder), str(folder / "tokenizer.json"), None
        )
        results[family] = reference(
            name, hf_hub_download(name, "tokenizer.json"), arguments.metaqa
        )

    records = {name: record for name, (record, _) in results.items()}
    content = json.dumps({"texts": TEXTS, "models": records}, indent=1)
    (arguments.testdata / "reference.json").write_text(content + "\n")
    vectors = {
        f"{name}/{text}": state
        for name, (_, states) in results.items()
        for text, state in states.items()
    }
    save_file(vectors, arguments.testdata / "reference.safetensors")


if __name__ == "__main__":
    main()
