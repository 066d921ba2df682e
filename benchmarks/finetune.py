"""The fine-tuned networks as they are served, beside Melamud et al.'s Tables 2 and 3.

python -m benchmarks.finetune                                # the table in docs/fine-tuning.md
python -m benchmarks.finetune rb-avg-bert:asrs:60 --seeds 3  # any other row
"""

import argparse
import json
import time
from typing import Any

import numpy as np

from benchmarks.data import (
    ENCODER,
    Row,
    add_shared_argument,
    load_quality,
    to_document,
    to_lesson,
    to_reply,
)
from benchmarks.results import Results, add_results_arguments, markdown_table
from whytag.models import loading
from whytag.models.artefact import SharedResources
from whytag.models.embeddings.transformer import run_directly
from whytag.training import registry
from whytag.training.context import TrainContext
from whytag.training.encoder.transformer import open_encoder
from whytag.training.encoder.word_vectors import open_vectors

PAPER = {
    "rb-wavg-bert:imdb:60": 81.6,
    "rb-wavg-bert:imdb:200": 90.9,
    "rb-wavg-bert:asrs:200": 78.3,
    "avg-bert:imdb:60": 70.7,
}


def measure(run: str, seed: int, context: TrainContext, args: argparse.Namespace) -> Row:
    """The seed chooses the lessons, as that episode of the quality check does, and their order."""
    name, data_set, shots = run.split(":")
    quality = load_quality(args.shared)
    rows = quality.sample(data_set, quality.load(data_set, "train"), int(shots), seed)
    tags = {tag: tag for row in rows for tag in row["tags"]}
    options = json.loads(args.options) | {"seed": seed}
    wall, cpu = time.perf_counter(), time.process_time()
    files = registry.train(name, [to_lesson(row) for row in rows], tags, options, context)
    taken = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
    model: Any = loading.load(files, context.resources)
    test = quality.load(data_set, args.split)
    replies = [
        to_reply(model, model.predict([document], run_directly, True)[0])
        for document in map(to_document, test)
    ]
    return quality.judge(test, replies) | taken | {"precision": model.transformer.precision}


def table_row(run: str, seeds: list[Row]) -> list[object]:
    def percents(figure: str) -> str:
        return ", ".join(f"{100 * seed[figure]:.1f}" for seed in seeds if figure in seed) or "-"

    seconds = (f"{np.mean([seed[clock] for seed in seeds]):.0f}" for clock in ("cpu", "wall"))
    served = ", ".join(sorted({seed["precision"] for seed in seeds}))
    return [run, PAPER.get(run, "-"), percents("top1"), percents("word_ap"), *seconds, served]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(PAPER), metavar="MODEL:SET:LESSONS")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--options", default="{}", help="the model's options, in JSON")
    parser.add_argument("--backbone", default=ENCODER)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=0)
    add_shared_argument(parser)
    add_results_arguments(parser, "finetune")
    args = parser.parse_args()
    encoder = open_encoder(ENCODER, args.device, threads=args.threads)
    resources = SharedResources(encoder, open_vectors(encoder), args.device, args.threads)
    context = TrainContext(resources, backbone=args.backbone)
    results, rows = Results(args.results), []
    for run in args.runs:
        keys = [(run, args.split, args.backbone, args.options, seed) for seed in range(args.seeds)]
        for key in keys:
            if args.again or key not in results:
                results.keep(key, measure(run, key[-1], context, args))
        rows.append(table_row(run, [results[key] for key in keys]))
    header = ["run", "paper", "accuracy", "word AP", "CPU s to train", "wall s", "served in"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
