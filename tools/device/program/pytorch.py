"""Prints the seconds that PyTorch takes for each conversion, timed as speed.cu times ours."""

import glob
import statistics
import sys

try:
    import torch
except ImportError:
    sys.exit("PyTorch is not installed.")

COUNT = 1 << 28
ROUNDS = 7
REPEATS = 8


def seconds(dst, src):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    dst.copy_(src)
    start.record()
    for _ in range(REPEATS):
        dst.copy_(src)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 1000 / REPEATS


values = torch.randn(COUNT, device="cuda")
for path in glob.glob("data/*.torch"):
    with open(path) as lines:
        for name, source, target in map(str.split, lines):
            try:
                dtype = getattr(torch, source)
                src = (values if dtype.is_floating_point else 32 * values).to(dtype)
                dst = torch.empty(COUNT, dtype=getattr(torch, target), device="cuda")
                print(name, statistics.median(seconds(dst, src) for _ in range(ROUNDS)))
            except (AttributeError, RuntimeError) as error:
                print(f"PyTorch cannot do {name}: {error}", file=sys.stderr)
