"""Load from wrk, which takes little of the processor that the server needs."""

import json
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

_SCRIPT = Path(__file__).parents[2] / "load_tests" / "ceiling.lua"


class Load(NamedTuple):
    requests_a_second: float
    p50_ms: float
    p99_ms: float
    errors: int
    refused: int


def wrk(url: str, bodies: list[dict], connections: int, seconds: int, rate: float = 0) -> Load:
    """As much as the server takes or, with `rate`, about that many requests a second."""
    pause = 1000 * connections / rate if rate else 0
    with NamedTemporaryFile("w") as file:
        print(*map(json.dumps, bodies), sep="\n", file=file, flush=True)
        flags = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"-s{_SCRIPT}"]
        output = subprocess.check_output(["wrk", *flags, url, "--", file.name, str(pause)])
    return Load(**json.loads(output.splitlines()[-1]))
