"""Prints each phone's talk time: in all, and in a folder for each day."""

import sys
from collections import Counter
from itertools import groupby

ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})


def emit(name: str, *fields: object) -> None:
    """Sends one row to the output of this name. None is NULL."""
    escaped = (r"\N" if f is None else str(f).translate(ESCAPES) for f in fields)
    print(name, *escaped, sep="\t")


pairs = (line.rstrip("\n").split("\t") for line in sys.stdin)
for phone, calls in groupby(pairs, key=lambda pair: pair[0]):
    by_day: Counter[str] = Counter()
    for _, day, seconds in calls:
        by_day[day] += int(seconds)
    emit("talk_time", phone, by_day.total())
    for day, total in by_day.items():
        emit(f"dt={day}/talk_time", phone, total)
    print("reporter:counter:Talk,Phones,1", file=sys.stderr)
