"""Keys each call by its caller."""

import sys

for line in sys.stdin:
    caller, _callee, start, seconds = line.rstrip("\n").split("\t")
    print(caller, start[:10], int(seconds), sep="\t")
