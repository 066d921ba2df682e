"""Untagged mail, and what to teach next."""

from functools import partial

from starlette.responses import Response

from whytag import types
from whytag.models.predictor.offsets import Units
from whytag.models.predictor.replies import Reply
from whytag.service.api.responses import JsonLines, json_lines, json_response
from whytag.service.api.route import InBody, InPath, InQuery, ThisCall, router
from whytag.service.mailboxes import check, language, pool
from whytag.service.mailboxes.backend import FIT_COST
from whytag.service.mailboxes.classifying import Classifier
from whytag.training.intake.records import Message

routes = router()


@routes.post("/pool")
async def add_to_pool(call: ThisCall, fields: InBody[types.PoolRequest]) -> types.Pooled:
    """Add untagged mail to choose suggestions from."""
    return await call.run(pool.add, fields.items)


@routes.get("/pool", response_class=JsonLines)
async def list_pool(call: ThisCall, fields: InQuery[types.InMailbox]) -> Response:
    """Every pooled message, one a line."""
    call.cost = FIT_COST
    return await json_lines(pool.read_all(call.backend, call.mailbox), call.schedule)


@routes.delete("/pool")
async def empty_pool(call: ThisCall, fields: InQuery[types.InMailbox]) -> types.Written:
    """Empty the pool."""
    return await call.run(pool.remove, None)


@routes.delete("/pool/{id:name}")
async def remove_from_pool(
    call: ThisCall, id: InPath, fields: InQuery[types.InMailbox]
) -> types.Written:
    """Take one message out of the pool."""
    return await call.run(pool.remove, id)


@routes.get("/suggestions", response_model=types.Suggestions)
async def suggest(call: ThisCall, fields: InQuery[types.SuggestionsQuery]) -> Response:
    """The pooled mail that is most worth teaching next, or a random sample to check."""
    backend, classifier = call.backend, await Classifier.open(call.backend, call.mailbox, fields)
    call.cost = FIT_COST
    to_judge: list[types.Kept] = []
    if fields.strategy == "check":
        chosen, to_judge, size = await call.run(check.draw, fields.limit)
    else:
        choose = partial(pool.choose, backend, classifier.mailbox, classifier.snapshot)
        chosen, size = await call.schedule(partial(choose, fields.strategy, fields.limit))

    def describe(message: Message, reply: Reply) -> Reply:
        body_start = Units(message.text, fields.offsets).offset(message.body_start)
        return message.model_dump() | {"body_start": body_start} | reply

    items = [*map(describe, chosen, await classifier.classify_all(chosen))]
    for item, kept in zip(items, to_judge, strict=False):
        item |= {"tags": kept.tags, "unsure": [], "kept": kept.model_dump(mode="json")}
    note = await call.schedule(partial(language.note, backend, classifier.mailbox))
    return json_response({"items": items, "pool": size, "note": note})
