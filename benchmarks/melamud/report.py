"""The finished rows as the paper's tables and figures."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes

from benchmarks.melamud.published import PUBLISHED, SIZES
from benchmarks.plots import curve, panels
from benchmarks.results import Results, markdown_table, with_interval

PLOTTED = ["accurate", "fast", "rb-bow-proto", "bow-proto", "ra-svm", "tf-idf", "frozen-encoder"]
MARKERS = "osD^vPX"


def _cells(results: Results, name: str, split: str, method: str) -> dict[int, list[float]]:
    keys = {size: (name, split, method, size) for size in SIZES[name]}
    return {size: results[key] for size, key in keys.items() if key in results}


def table(results: Results, name: str, split: str, methods: Iterable[str]) -> str:
    """Each method's accuracy with its 95 % interval, and under it the paper's."""
    published = PUBLISHED[name] if split == "test" else {}
    rows = []
    for method in dict.fromkeys([*methods, *published]):
        if cells := _cells(results, name, split, method):
            episodes = "/".join(dict.fromkeys(str(len(runs)) for runs in cells.values()))
            figures = [with_interval(cells[size]) if size in cells else "" for size in SIZES[name]]
            rows.append([method, episodes, *figures])
        if method in published:
            rows.append(
                [f"*{method}, quoted*", "", *(f"*{x}*" if x else "" for x in published[method])]
            )
    return markdown_table([f"{name} {split}, lessons", "episodes", *SIZES[name]], rows)


def _curves(panel: Axes, results: Results, name: str, split: str, methods: Iterable[str]) -> None:
    for at, method in enumerate(methods):
        if cells := _cells(results, name, split, method):
            style = {"color": f"C{at}", "marker": MARKERS[at], "markersize": 4, "label": method}
            curve(panel, list(cells), list(cells.values()), **style)
    panel.set_xscale("log")
    panel.set_xticks(SIZES[name], map(str, SIZES[name]))
    panel.minorticks_off()


def plot(results: Results, ablations: Iterable[str], folder: Path) -> None:
    labels = "lessons", "accuracy, %"
    with panels(folder / "melamud-tables.png", ["IMDB, test", "ASRS, test"], *labels) as axes:
        for panel, name in zip(axes, SIZES, strict=True):
            _curves(panel, results, name, "test", PLOTTED)
            columns = zip(*PUBLISHED[name].values(), strict=True)
            best = [max(filter(None, column)) for column in columns]
            panel.plot(SIZES[name], best, "k--", label="the paper's best")
    with panels(folder / "melamud-ablations.png", ["IMDB, dev"], *labels) as (panel,):
        _curves(panel, results, "imdb", "dev", ablations)
