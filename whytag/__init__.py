"""whytag's public import: a typed client, and in `whytag.types` the API's bodies."""

from whytag.client import Client, WhytagError

__all__ = ["Client", "WhytagError"]
