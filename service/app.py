"""The BentoML service. BentoML runs the workers and their socket; `service.http` answers."""

import threading
from typing import ClassVar

import bentoml
from starlette.types import ASGIApp, Receive, Scope, Send

from service.settings import Settings

settings = Settings()


# BentoML's own metrics label by raw path, its timeout timers pile up, and with its access log
# and tracing they cost several times what `fast` does.
@bentoml.service(
    name="whytag",
    workers=settings.workers,
    traffic={"timeout": 0},
    metrics={"enabled": False},
    logging={"access": {"enabled": False}},
    tracing={"excluded_urls": ".*"},
)
class Whytag:
    def __init__(self) -> None:
        # Only the workers import the rest; BentoML's supervisor reads this module too.
        from service.startup import start_worker

        self._stopping = threading.Event()
        is_first = bentoml.server_context.worker_index in (None, 1)
        Gateway.api = start_worker(settings, is_first, self._stopping)

    @bentoml.on_shutdown
    def stop(self) -> None:
        self._stopping.set()


class Gateway:
    """Hands every request to our API. Mounted behind BentoML's router, it would not get /readyz."""

    api: ClassVar[ASGIApp]

    def __init__(self, app: ASGIApp) -> None:
        self._bentoml = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = Gateway.api if scope["type"] == "http" else self._bentoml
        await app(scope, receive, send)


Whytag.add_asgi_middleware(Gateway)  # type: ignore[attr-defined]
