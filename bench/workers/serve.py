"""The side of harness/contest.ts that runs in a Python contestant."""

import sys
import time

import numpy

ROUND_SECONDS = 0.006
BATCH_ELEMENTS = 2**18
PAGE_BYTES = 4096


def on_page(data):
    """A copy of an array of bytes that starts on a page."""
    room = numpy.empty(data.size + PAGE_BYTES, numpy.uint8)
    copy = room[-room.ctypes.data % PAGE_BYTES :][: data.size]
    copy[:] = data
    return copy


def best_time(run, count):
    calls = -(-BATCH_ELEMENTS // count)
    times = []
    while sum(times) < ROUND_SECONDS:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        times.append(time.perf_counter() - start)
    return min(times) * 1e9 / (calls * count)


def serve(prepare):
    for line in sys.stdin:
        command, *words = line.rstrip("\n").split("\t")
        if command == "prepare":
            count = int(words[1])
            run, verdict = prepare(words[0], int(words[2]), *words[3:])
            print(verdict, flush=True)
        else:
            print(best_time(run, count), flush=True)
