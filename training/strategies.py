"""Which mail to teach next. A strategy sees gists and scores, never the model that gave them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, unit

Score = Callable[[Sequence[int]], Floats]
"""For some of the pool's indexes, [indexes, tags] probabilities."""

SCORED = 160
"""Scoring is the costly part, so only this many messages are scored, however large the pool."""
CROWD = 1000
"""The sample of the pool that stands for all of it."""
LESSONS_SEEN = 1000
NEAR_COPY = 0.9
RARE_TAGS = 3
RARE_LESSONS = 3
LIKE_A_RARE_TAG = 10


@dataclass(frozen=True)
class Situation:
    pool: Floats
    lessons: Floats
    lesson_tags: Sequence[frozenset[str]]
    score: Score
    random: np.random.Generator

    def sample(self, size: int) -> Ints:
        return self.random.permutation(len(self.pool))[:size]


def entropy(scores: Floats) -> Floats:
    """Shannon's entropy, summed over the tags (Kanchinadam et al., section 3.1).

    Each tag counts as its own yes or no, which for two classes ranks as the paper's does.
    """
    yes = scores.clip(1e-6, 1 - 1e-6)
    total: Floats = -(yes * np.log(yes) + (1 - yes) * np.log1p(-yes)).sum(axis=1)
    return total


def at_random(situation: Situation, limit: int) -> Ints:
    return situation.sample(limit)


def by_entropy(situation: Situation, limit: int) -> Ints:
    candidates = situation.sample(max(SCORED, limit))
    doubt = entropy(situation.score(candidates.tolist()))
    return candidates[np.argsort(-doubt, kind="stable")[:limit]]


def by_coverage(situation: Situation, limit: int) -> Ints:
    """Mail that is doubtful, and like much other mail that no lesson is like yet.

    Every third place goes to a rare tag's likeliest mail. Near-copies, of a lesson or of a
    suggestion, come only when nothing else is left.
    """
    crowd = situation.sample(max(CROWD, limit))
    centre = situation.pool[crowd].mean(axis=0)
    lessons = situation.lessons[situation.random.permutation(len(situation.lessons))[:LESSONS_SEEN]]
    wanted = _like_rare_tags(situation, centre)
    candidates = np.array(list(dict.fromkeys([*wanted, *crowd]))[: max(SCORED, limit)])
    gists = situation.pool[candidates]
    worth = _worth(situation.score(candidates.tolist())) * gists.any(axis=1)

    others = unit(situation.pool[crowd] - centre)
    likeness = unit(gists - centre) @ others.T
    covered = (unit(lessons - centre) @ others.T).max(axis=0, initial=0)
    fresh = (gists @ lessons.T).max(axis=1, initial=0) < NEAR_COPY
    left = np.ones(len(candidates), dtype=bool)
    chosen = []
    for place in range(min(limit, len(candidates))):
        for_rare_tags = np.flatnonzero((fresh & left)[: len(wanted)])
        if place % 3 == 0 and len(for_rare_tags):
            best = for_rare_tags[0]
        else:
            gain = worth * (likeness - covered).clip(0).sum(axis=1)
            best = np.lexsort((gain, fresh, left))[-1]
        chosen.append(best)
        left[best] = False
        fresh &= gists @ gists[best] < NEAR_COPY
        covered = np.maximum(covered, likeness[best])
    return candidates[chosen]


def _worth(scores: Floats) -> Floats:
    return entropy(scores) + np.float32(1e-3)


def _like_rare_tags(situation: Situation, centre: Floats) -> list[int]:
    """From the whole pool, the mail nearest to each tag that has few lessons, in turns."""
    counts = Counter(tag for tags in situation.lesson_tags for tag in sorted(tags))
    rare = [tag for tag, count in counts.items() if count <= RARE_LESSONS]
    rare = sorted(situation.random.permutation(rare).tolist(), key=counts.__getitem__)[:RARE_TAGS]
    if not rare:
        return []
    members = np.array([[tag in tags for tags in situation.lesson_tags] for tag in rare])
    directions = members.astype(np.float32) @ (situation.lessons - centre)
    nearest = np.argsort(-(situation.pool @ directions.T), axis=0)[:LIKE_A_RARE_TAG]
    return list(dict.fromkeys(nearest.ravel().tolist()))


STRATEGIES: dict[str, Callable[[Situation, int], Ints]] = {
    "default": by_coverage,
    "entropy": by_entropy,
    "random": at_random,
}


def suggest(
    strategy: str,
    pool_gists: Floats,
    lesson_gists: Floats,
    lesson_tags: Sequence[frozenset[str]],
    score: Score,
    limit: int,
    seed: int,
) -> list[int]:
    """Up to `limit` indexes into the pool, the most useful first."""
    if not len(pool_gists) or limit < 1:
        return []
    lessons = lesson_gists.reshape(len(lesson_tags), pool_gists.shape[1])
    situation = Situation(pool_gists, lessons, lesson_tags, score, np.random.default_rng(seed))
    return [int(index) for index in STRATEGIES[strategy](situation, limit)]
