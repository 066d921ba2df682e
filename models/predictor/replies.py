"""A model's reasons, as the fields of a reply."""

from itertools import starmap
from typing import Any

import numpy as np

from whytag.models.predictor.offsets import Units
from whytag.models.protocol import Reasons
from whytag.models.text.document import Document
from whytag.types import Classification, Offsets, Sentence, Tokens

Reply = dict[str, Any]
"""Has the shape of `whytag.types.Classification`, but keeps its arrays for orjson to write."""


def add_reasons(
    reply: Reply, document: Document, reasons: Reasons, columns: dict[str, int], offsets: Offsets
) -> None:
    """`columns` has the model's column for each tag, by name, that is to have evidence."""
    text = document.text
    units = Units(text, offsets)
    starts, ends = units.outward(reasons.sentences).T.tolist()
    sentences = zip(starts, ends, reasons.attention.tolist(), strict=True)
    reply["text"], reply["body_start"] = text, units.offset(document.body_start)
    reply["sentences"] = [*starmap(Sentence, sentences)]
    if reasons.rationale is not None:
        words = units.outward(reasons.words).T.copy()
        rationale = np.ascontiguousarray(reasons.rationale)
        reply["tokens"] = {"start": words[0], "end": words[1], "rationale": rationale}
    reply["evidence"], reply["cues"] = {}, {}
    for name, column in columns.items():
        reply["evidence"][name] = [
            units.span(start, end) | {"quote": text[start:end], "score": round(score, 4)}
            for start, end, score in reasons.evidence(column)
        ]
        reply["cues"][name] = [
            {"kind": cue.kind, "value": cue.value, "share": round(float(cue.share), 4)}
            for cue in (reasons.cues(column) if reasons.cues else ())
        ]


def to_classification(reply: Reply, id: str | None) -> Classification:
    fields = reply | {"id": id}
    if tokens := reply.get("tokens"):
        starts, ends, rationale = tokens["start"], tokens["end"], tokens["rationale"]
        fields["tokens"] = Tokens(starts.tolist(), ends.tolist(), rationale.tolist())
    return Classification.model_validate(fields)
