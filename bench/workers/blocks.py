"""gguf-py as a contestant on block formats."""

import numpy
from gguf import GGMLQuantizationType, quants
from serve import on_page, serve


def prepare(task, _repeats, src_path, expected_path):
    name, _, direction = task.rpartition("_")
    kind = getattr(GGMLQuantizationType, name.removeprefix("gguf_").upper(), None)
    if kind is None or not name.startswith("gguf_"):
        return None, "unsupported"
    data = on_page(numpy.fromfile(src_path, numpy.uint8))
    src = data.view(numpy.float32) if direction == "quantize" else data
    # gguf-py works through a matrix a few rows at a time.
    rows = src.reshape(1024, -1)

    def run():
        return getattr(quants, direction)(rows, kind)

    is_right = run().tobytes() == numpy.fromfile(expected_path, numpy.uint8).tobytes()
    return run, "right" if is_right else "wrong"


serve(prepare)
