"""The kinds of mailbox, all from the dev splits, that the constants are fitted to."""

import random
from collections.abc import Iterator
from itertools import permutations, product
from types import ModuleType
from typing import NamedTuple

from benchmarks import everyday
from benchmarks.data import Row

# For each set: how many dev messages are asked about, and the episodes for each size.
_PLAN = {
    "imdb": (200, {2: 10, 10: 8, 60: 4, 400: 1}),
    "asrs": (200, {2: 10, 10: 8, 60: 4, 240: 2}),
    "newsgroups": (500, {1: 8, 5: 8, 20: 4}),
    "enron": (350, {60: 8, 300: 3}),
}
# The episodes for each number of tags and of lessons a tag; with none, a tag has a description.
_EVERYDAY = {(1, 1): 30, (1, 3): 16, (3, 1): 10, (3, 3): 8, (8, 2): 5, (1, 0): 8, (4, 0): 4}


class Mailbox(NamedTuple):
    source: str
    kind: str
    lessons: list[Row]
    asked: list[Row]


def dev_mailboxes(quality: ModuleType) -> Iterator[Mailbox]:
    strays = [everyday.only([], rows[0]) for _, rows in everyday.kinds("dev").values()][::2]
    for name, (limit, episodes) in _PLAN.items():
        train, dev = quality.load(name, "train"), quality.load(name, "dev")
        random.Random(0).shuffle(dev)
        for shots, count in episodes.items():
            for seed in range(count):
                lessons = quality.sample(name, train, shots, seed)
                # ASRS has only 66 dev reports, so the unused training reports join them.
                spare = [row for row in train if row not in lessons] if name == "asrs" else []
                yield Mailbox(name, f"{name} {shots}", lessons, (dev + spare)[:limit] + strays)
        if name == "newsgroups":
            yield from _unusual_newsgroups(quality, train, dev)
            yield from _other_groups(train, dev)
        if name == "imdb":
            for seed in range(3):
                lessons = _plain(quality.sample(name, train, 20, seed))
                yield Mailbox(name, "imdb plain", lessons, _plain(dev[:100]))
    yield from _everyday()


def names_alone(train: list[Row]) -> list[Row]:
    return [{"name": tag} for tag in sorted({tag for row in train for tag in row["tags"]})]


def single_tag(five_of_each: list[Row], turn: int, asked: list[Row]) -> tuple[list[Row], list[Row]]:
    """One group's lessons; every other group's posts then deserve no tag."""
    tags = sorted({row["tags"][0] for row in five_of_each})
    tag = [tags[turn % len(tags)]]
    lessons = [row for row in five_of_each if row["tags"] == tag]
    return lessons, [everyday.only(tag, row) for row in asked]


def _unusual_newsgroups(quality: ModuleType, train: list[Row], dev: list[Row]) -> Iterator[Mailbox]:
    yield Mailbox("newsgroups", "newsgroups names", names_alone(train), dev)
    for turn in range(6):
        lessons = quality.sample("newsgroups", train, 5, turn % 5)
        yield Mailbox("newsgroups", "newsgroups single", *single_tag(lessons, turn, dev))
    # Without these, highlights would pass for a sign that all mail has a tag, as in IMDB and ASRS.
    untagged = [row for row in train if not row["tags"]]
    for seed, shots in enumerate((1, 1, 3, 5)):
        lessons = [*map(_subject_highlighted, quality.sample("newsgroups", train, shots, seed))]
        yield Mailbox("newsgroups", "newsgroups highlighted", lessons, dev[:300])
        lessons = quality.sample("newsgroups", train, 5, seed) + untagged[seed::4][: 4 * shots]
        yield Mailbox("newsgroups", "newsgroups untagged", lessons, dev[:300])
    for turn in range(4):
        lessons = quality.sample("newsgroups", train, 20, turn % 2)
        yield Mailbox("newsgroups", "newsgroups newcomer", *_newcomer(lessons, turn, dev[:300]))


def _other_groups(train: list[Row], dev: list[Row]) -> Iterator[Mailbox]:
    """Other numbers of tags, drawn from all ten groups."""
    posts: dict[str, list[Row]] = {}
    for row in map(_tagged_by_group, train):
        posts.setdefault(row["tags"][0], []).append(row)
    for seed, (tags, shots) in enumerate(product((2, 3, 4, 9), (1, 2, 3, 8, 30))):
        rng = random.Random(seed)
        chosen = rng.sample(sorted(posts), tags)
        lessons = [row for tag in chosen for row in rng.sample(posts[tag], shots)]
        asked = [everyday.only(chosen, _tagged_by_group(row)) for row in dev[:300]]
        yield Mailbox("newsgroups", f"newsgroups {tags} tags", lessons, asked)


def _tagged_by_group(row: Row) -> Row:
    return row | {"tags": row["id"].split("/")[:1]}


def _subject_highlighted(row: Row) -> Row:
    return row | {
        "rationales": [{"tag": row["tags"][0], "start": 0, "end": row["text"].find("\n")}]
    }


def _plain(rows: list[Row]) -> list[Row]:
    return [row | {"rationales": []} for row in rows]


def _newcomer(lessons: list[Row], turn: int, asked: list[Row]) -> tuple[list[Row], list[Row]]:
    """One large tag for three groups, and then a new one, with two lessons, for one of them."""
    groups = random.Random(turn).sample(sorted({row["tags"][0] for row in lessons}), 3)

    def tagged(row: Row, new: bool) -> Row:
        tags = ["large"] * any(tag in groups for tag in row["tags"])
        return {"text": row["text"], "tags": tags + ["new"] * (new and row["tags"] == groups[:1])}

    taught = [row for row in lessons if row["tags"][0] in groups]
    latest = [row for row in taught if row["tags"] == groups[:1]][:2]
    return [tagged(row, row in latest) for row in taught], [tagged(row, True) for row in asked]


def _everyday() -> Iterator[Mailbox]:
    small_talk, footers = everyday.small_talk_and_footers()
    for (tags, shots), count in _EVERYDAY.items():
        for seed in range(count):
            lessons, asked = everyday.episode("dev", tags, shots, seed)
            if shots and seed % 4 == 3:
                lessons = _plain(lessons)
            if shots and seed % 3 == 2:
                none = random.Random(seed).sample([row for row in asked if not row["tags"]], 6)
                lessons, asked = lessons + none, [row for row in asked if row not in none]
            asked += _mixed(asked) + 3 * small_talk  # Such mail is the bulk of an inbox.
            yield Mailbox("everyday", f"everyday {tags}x{shots}", lessons, asked)
    # Footers that nothing marks as such, on the lessons and on other mail alike.
    for seed, ((tags, shots), footer) in enumerate(product([(1, 2), (1, 4), (3, 2)], footers)):
        lessons, asked = everyday.episode("dev", tags, shots, seed)
        signed = [[_signed(row, footer) for row in rows] for rows in (lessons, asked + small_talk)]
        yield Mailbox("everyday", f"everyday {tags}x{shots} signed", *signed)


def _signed(row: Row, footer: str) -> Row:
    return row | {"text": f"{row['text']}\n\n{footer}"}


def _mixed(asked: list[Row]) -> list[Row]:
    """A few messages about two things."""
    one_of_each = list({row["tags"][0]: row for row in asked if row["tags"]}.values())[:3]
    return [
        {"text": f"{a['text']} {b['text'].splitlines()[-1]}", "tags": a["tags"] + b["tags"]}
        for a, b in permutations(one_of_each, 2)
    ]
