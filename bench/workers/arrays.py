"""One Python contestant, named by its module."""

import importlib
import sys

import numpy
from serve import on_page, serve

WIDE = {"f64": "float64", "f32": "float32"}
NARROW = {
    "numpy": {"f16": "float16"},
    "ml_dtypes": {
        "bf16": "bfloat16",
        "e4m3": "float8_e4m3fn",
        "e3m2": "float6_e3m2fn",
        "e2m1": "float4_e2m1fn",
    },
    "torch": {"f16": "float16", "bf16": "bfloat16", "e4m3": "float8_e4m3fn"},
}
PACKED_BITS = {"e3m2": 6, "e2m1": 4}

library_name = sys.argv[1]
library = importlib.import_module(library_name)
type_names = {**WIDE, **NARROW[library_name]}


def read(path, format_name, repeats):
    """The file's bytes, with packed codes spread out to one in each byte."""
    data = numpy.fromfile(path, numpy.uint8)
    if format_name in PACKED_BITS:
        bits = numpy.unpackbits(data, bitorder="little").reshape(-1, PACKED_BITS[format_name])
        data = numpy.packbits(bits, axis=1, bitorder="little").ravel()
    return on_page(numpy.tile(data, repeats))


def view(data, format_name):
    name = type_names[format_name]
    if library_name == "torch":
        return library.from_numpy(data).view(getattr(library, name))
    return data.view(getattr(library, name, name))


def prepare(task, repeats, src_path, expected_path):
    source, _, target = task.partition("_to_")
    if source not in type_names or target not in type_names:
        return None, "unsupported"
    expected = read(expected_path, target, repeats)
    result = on_page(numpy.zeros_like(expected))
    src, dst = view(read(src_path, source, repeats), source), view(result, target)

    def run():
        if library_name == "torch":
            dst.copy_(src)
        else:
            numpy.copyto(dst, src, casting="unsafe")

    run()
    return run, "right" if numpy.array_equal(result, expected) else "wrong"


serve(prepare)
