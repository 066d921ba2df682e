"""A mailbox's lessons as arrays, the same whatever their order and however often one was sent."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from whytag.models.arrays import Flags, Floats, Int8s, Ints
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.reasons import HighlightStyle
from whytag.models.fewshot.zones import ZoneRoles
from whytag.models.text.zones import BOILERPLATE, QUOTED
from whytag.training.fewshot.features import LessonFeatures
from whytag.training.fewshot.solver import DENIED, GIVEN, REJECTED, SILENT
from whytag.training.lesson import Lesson

_DAY = 86_400


class TrainingSet:
    """The distinct lessons: the tags' names, then the mail by its date, and else by its content."""

    def __init__(
        self, lessons: Sequence[Lesson], features_of: Callable[[Lesson], LessonFeatures]
    ) -> None:
        self.every = [(lesson, features_of(lesson)) for lesson in lessons]
        """With repeats."""
        distinct = {features.identity: (lesson, features) for lesson, features in self.every}
        ordered = [distinct[identity] for identity in sorted(distinct)]
        self.lessons = [lesson for lesson, _ in ordered]
        self.features = [features for _, features in ordered]
        self.tags = tuple(sorted(frozenset().union(*{lesson.tags for lesson in self.lessons})))
        self.column = {tag: at for at, tag in enumerate(self.tags)}
        self.is_mail: Flags = np.array([not lesson.described for lesson in self.lessons], bool)
        self.says = self._says()
        self.given: Flags = self.says == GIVEN
        self.counts: Floats = self.given[self.is_mail].sum(axis=0, dtype=np.float32)
        """[tags]: how many mails each has."""
        self.marked = [
            (at, tag)
            for at, features in enumerate(self.features)
            if features.highlights
            for tag in features.highlighted
        ]
        """Each pair of a lesson and a tag that it has highlights for."""
        marked_columns = np.array([self.column[tag] for _, tag in self.marked], np.int64)
        marked_counts = np.bincount(marked_columns, minlength=len(self.tags))
        self.highlighted_share = np.asarray(marked_counts / self.counts.clip(min=1), np.float32)
        times = np.array([lesson.time for lesson in self.lessons], np.float64)
        self.is_dated: Flags = ~np.isnan(times)
        self.ages = (times[self.is_dated].max(initial=-np.inf) - times[self.is_dated]) / _DAY
        """Of the dated lessons, in days before the newest."""

    def vote_shares(self) -> Floats:
        """[lessons]: 1, unless the same mail was more often taught otherwise."""
        if len(self.lessons) == len(self.every):
            return np.ones(len(self.lessons), np.float32)
        votes = Counter(features.identity for _, features in self.every)
        most: Counter[bytes] = Counter()
        for features in self.features:
            most[features.digest] = max(most[features.digest], votes[features.identity])
        shares = [votes[each.identity] / most[each.digest] for each in self.features]
        return np.array(shares, np.float32)

    def highlight_style(self) -> HighlightStyle:
        marked = [each for each in self.features if each.highlights]
        if not marked:
            return HighlightStyle()
        sizes = [[words.stop - words.start for _, words in each.highlights] for each in marked]
        shares = (min(1, sum(own) / each.words) for own, each in zip(sizes, marked, strict=True))
        return HighlightStyle(fmean(size for each in sizes for size in each), fmean(shares))

    def zone_roles(self, config: Config) -> ZoneRoles:
        """Quotes and boilerplate are heeded where a tag's reasons lie there."""
        places = Counter(
            (tag, each.document.word_zones.item(words.start))
            for each in self.features
            for tag, words in each.highlights
        )
        totals = Counter(tag for tag, _ in places.elements())
        heeded = {
            zone
            for (tag, zone), count in places.items()
            if count > config.heeded_share * totals[tag]
        }
        return ZoneRoles.of(heeded & {BOILERPLATE, QUOTED}, self._recurring(config))

    def _recurring(self, config: Config) -> Ints:
        """Sentences that otherwise unlike lessons share, and that nobody has highlighted."""
        mails = [each.sentences for each in self.features]
        if len(mails) < 2:
            return np.zeros(0, np.int64)
        keys, words, marked = np.concatenate(mails, axis=1)
        owners = np.arange(len(mails)).repeat([each.shape[1] for each in mails])
        distinct, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        shared = np.bincount(owners, words * (counts[which] > 1), len(mails))
        is_unlike = shared <= config.template_share * np.bincount(owners, words, len(mails))
        is_unlike |= np.bincount(owners, marked * (counts[which] == 1), len(mails)) > 0
        is_unlike &= shared >= config.boilerplate_words
        votes = np.bincount(which, is_unlike[owners], len(distinct))
        marks = np.bincount(which, marked, len(distinct))
        least = max(2, config.recurring_share * self.is_mail.sum())
        found: Ints = distinct[(votes >= least) & (2 * votes > counts) & (marks == 0)]
        return found

    def _says(self) -> Int8s:
        """[lessons, tags]"""
        says = np.full((len(self.lessons), len(self.tags)), DENIED, np.int8)
        for row, lesson in enumerate(self.lessons):
            if not lesson.complete:
                says[row] = SILENT
            stated = (SILENT, lesson.silent_tags), (REJECTED, lesson.not_tags), (GIVEN, lesson.tags)
            for said, tags in stated:
                for tag in tags:
                    if tag in self.column:
                        says[row, self.column[tag]] = said
        return says
