"""People's files as streams of records, each with its file and line."""

from service.files.lessons import read_lessons, read_tagged
from service.files.reading import Reading
from service.files.records import Bad, Entry, Place, Record, Skipped, TagLine
from service.files.sources import read_entries

__all__ = [
    "Bad",
    "Entry",
    "Place",
    "Reading",
    "Record",
    "Skipped",
    "TagLine",
    "read_entries",
    "read_lessons",
    "read_tagged",
]
