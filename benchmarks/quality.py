"""The few-shot quality of `fast`, `accurate` and `auto`, in process, on cached encodings.

python -m benchmarks.quality --split test [imdb:10 newsgroups:names ...]
"""

import argparse
import random
from collections.abc import Callable
from statistics import fmean
from types import ModuleType

from benchmarks import everyday
from benchmarks.data import Row, add_shared_argument, load_quality, to_document, to_reply
from benchmarks.defaults import Defaults
from benchmarks.faithfulness import faithfulness
from benchmarks.mailboxes import names_alone, single_tag
from benchmarks.results import Results, add_results_arguments, markdown_table

MODELS = ("fast", "accurate", "auto")
ROWS = [
    *(f"imdb:{shots}" for shots in (2, 10, 60, 400, "reasons")),
    *(f"asrs:{shots}" for shots in (2, 10, 60, 380)),
    *(f"newsgroups:{shots}" for shots in (1, 5, 20, "names", "single", "faithfulness")),
    *(f"enron:{shots}" for shots in (60, 300)),
    *(f"everyday:{size}" for size in ("1x0", "1x1", "1x3", "3x3")),
]
_EXPLAINED_MESSAGES = 150

Figures = dict[str, float]
Episode = tuple[list[Row], list[Row]]


class Bench:
    def __init__(self, quality: ModuleType, split: str, episodes: int) -> None:
        self._quality, self._split, self._seeds = quality, split, range(episodes)
        self._defaults = Defaults()

    def row(self, name: str, size: str) -> dict[str, Figures]:
        """Each model's figures, in percent."""
        if name == "everyday":
            shape, seeds = [*map(int, size.split("x"))], range(5 * len(self._seeds))
            return self._judge([everyday.episode(self._split, *shape, seed) for seed in seeds])
        if size.isdigit():
            return self._measure(name, int(size), explain=False)
        if size == "reasons":
            return self._measure(name, 10, explain=True)
        train, test = (self._quality.load(name, split) for split in ("train", self._split))
        if size == "names":
            return self._judge([(names_alone(train), test)])
        if size == "single":
            drawn = [self._quality.sample(name, train, 5, seed) for seed in self._seeds]
            return self._judge([single_tag(each, turn, test) for turn, each in enumerate(drawn)])
        random.Random(0).shuffle(test)
        models = self._defaults.fit(self._quality.sample(name, train, 10, seed=0))
        return {
            model_name: faithfulness(model, map(to_document, test), self._defaults.run)
            for model_name, model in zip(MODELS, models, strict=False)
        }

    def _measure(self, name: str, shots: int, explain: bool) -> dict[str, Figures]:
        """Through the check's own `measure`, which asks each model about the same episodes."""
        answered: dict[str, dict[str, list[Row]]] = {}

        def learner(model: str) -> Callable[[list[Row], list[Row]], list[Row]]:
            def learn(lessons: list[Row], test: list[Row]) -> list[Row]:
                key = "".join(row["text"] for row in lessons)
                if key not in answered:
                    answered[key] = self._replies(lessons, test, explain)
                return answered[key][model]

            return learn

        plan = name, shots, len(self._seeds), self._split, _EXPLAINED_MESSAGES if explain else None
        models = MODELS[:2] if explain else MODELS
        figures = {model: self._quality.measure(learner(model), *plan) for model in models}
        if not explain:
            figures["auto"]["by_fast"] = fmean(map(_by_fast, answered.values()))
        return figures

    def _judge(self, episodes: list[Episode]) -> dict[str, Figures]:
        """For mailboxes that the check cannot sample."""
        runs: dict[str, list[Figures]] = {model: [] for model in MODELS}
        for lessons, test in episodes:
            answers = self._replies(lessons, test, explain=False)
            for model, replies in answers.items():
                pairs = [pair for pair in zip(test, replies, strict=True) if pair[0]["tags"]]
                recall = fmean(row["tags"][0] in reply["tags"] for row, reply in pairs)
                runs[model].append(self._quality.judge(test, replies) | {"recall": recall})
            runs["auto"][-1]["by_fast"] = _by_fast(answers) / 100
        return {
            model: {key: 100 * fmean(run[key] for run in each) for key in each[0]}
            for model, each in runs.items()
        }

    def _replies(self, lessons: list[Row], test: list[Row], explain: bool) -> dict[str, list[Row]]:
        models = self._defaults.fit(lessons)
        replies: dict[str, list[Row]] = {model: [] for model in MODELS}
        for document in map(to_document, test):
            quick, slow = (each.predict(document, self._defaults.run, explain) for each in models)
            replies["fast"].append(to_reply(models[0], document, quick))
            replies["accurate"].append(to_reply(models[1], document, slow))
            replies["auto"].append(replies["fast" if quick.sure else "accurate"][-1])
        return replies


def _by_fast(replies: dict[str, list[Row]]) -> float:
    return 100 * fmean(a is b for a, b in zip(replies["auto"], replies["fast"], strict=True))


def table(results: dict[str, dict[str, Figures]]) -> str:
    lines = [
        [row, figure, *(_cell(by_model.get(model, {}), figure) for model in MODELS)]
        for row, by_model in results.items()
        for figure in dict.fromkeys(key for each in by_model.values() for key in each)
    ]
    return markdown_table(["set, lessons", "figure", *MODELS], lines)


def _cell(figures: Figures, name: str) -> str:
    return f"{figures[name]:.1f}" if name in figures else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {' '.join(ROWS)}")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--episodes", type=int, default=10)
    add_shared_argument(parser)
    add_results_arguments(parser, "quality")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    bench = Bench(load_quality(args.shared), args.split, args.episodes)
    results, keys = Results(args.results), {}
    for row in args.rows or ROWS:
        keys[row] = row, args.split, args.episodes
        if args.again or keys[row] not in results:
            results.keep(keys[row], bench.row(*row.split(":")))
    print(table({row: results[key] for row, key in keys.items()}))


if __name__ == "__main__":
    main()
