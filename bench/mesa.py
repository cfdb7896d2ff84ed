"""Times Umber beside Mesa's spirv_to_dxil on the SPIR-V samples, in one run.

    make && UMBER_BUILD=build PYTHONPATH=tests python3 bench/mesa.py PATH/libspirv_to_dxil.so

The library comes from a release build of Mesa 25.0 with -Dspirv-to-dxil=true. Every time is the
best of several compiles inside this process, each from the module's bytes.
"""

import argparse
import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint16, c_uint32, c_void_p
from pathlib import Path
from statistics import geometric_mean

from peers import Measure, Row, best_time, code_size

import umber
from judges import corpora

MESA_STAGES = {"vertex": 0, "fragment": 4, "compute": 5}
FROM_RUNTIME_DATA, SHADER_MODEL_6_2, VALIDATOR_1_8 = 2, 0x60002, 0x10008
Log = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class Configuration(ctypes.Structure):
    _fields_ = [
        ("runtime_data", c_uint32 * 2),
        ("push_constants", c_uint32 * 2),
        ("first_vertex_mode", c_uint32),
        ("workgroup_id_mode", c_uint32),
        ("flip_mode", c_uint32),
        ("flip_masks", c_uint16 * 2),
        ("switches", c_bool * 5),
        ("shader_model_max", c_uint32),
    ]


class Logger(ctypes.Structure):
    _fields_ = [("user", c_void_p), ("log", Log)]


class Object(ctypes.Structure):
    _fields_ = [("metadata", c_bool * 2), ("buffer", c_void_p), ("size", c_size_t)]


def measure_mesa(mesa: ctypes.CDLL, module: bytes) -> tuple[Measure, int]:
    """Also gives the size of the whole container."""
    ((name, stage),) = umber.Module(module).entry_points
    configuration = Configuration((31, 0), (30, 0), FROM_RUNTIME_DATA)
    configuration.shader_model_max = SHADER_MODEL_6_2
    logger, result = Logger(None, Log(lambda user, text: None)), Object()
    given = module, len(module) // 4, None, 0, MESA_STAGES[str(stage)], name.encode()
    arguments = *given, VALIDATOR_1_8, c_bool(False), configuration, logger, result

    if not mesa.spirv_to_dxil(*arguments):
        raise RuntimeError("Mesa refuses the module")
    container = ctypes.string_at(result.buffer, result.size)
    mesa.spirv_to_dxil_free(result)
    seconds = best_time(lambda: (mesa.spirv_to_dxil(*arguments), mesa.spirv_to_dxil_free(result)))
    return Measure(seconds, code_size(container)), len(container)


def measure_umber(module: bytes) -> tuple[Measure, int]:
    """With the same bindings and runtime data as Mesa has; unlike Mesa's, the output is signed."""
    container = umber.compile(module, runtime="mesa").code
    source, handle = umber.as_slice(module), umber.Pointer()
    compile, free = umber.library.umber_compile, umber.library.umber_output_free
    result = ctypes.byref(handle)
    with umber.native_options({"runtime": "mesa"}) as native:
        seconds = best_time(lambda: (compile(source, *native, result), free(handle)))
    return Measure(seconds, code_size(container)), len(container)


def load_mesa(path: Path) -> ctypes.CDLL:
    mesa = ctypes.CDLL(str(path.resolve()))
    mesa.spirv_to_dxil.restype = c_bool
    mesa.spirv_to_dxil.argtypes = [
        *(c_char_p, c_size_t, c_void_p, c_uint32, c_uint32, c_char_p, c_uint32),
        *(POINTER(c_bool), POINTER(Configuration), POINTER(Logger), POINTER(Object)),
    ]
    mesa.spirv_to_dxil_free.argtypes = [POINTER(Object)]
    return mesa


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", type=Path, help="Mesa's libspirv_to_dxil.so")
    mesa = load_mesa(parser.parse_args().library)

    rows, container_ratios = [], []
    for name, module in sorted(corpora.spirv_samples().items()):
        (ours, our_size), (theirs, their_size) = measure_umber(module), measure_mesa(mesa, module)
        rows.append(Row(name, "dxil", ours, theirs))
        container_ratios.append(our_size / their_size)

    print(f"Geometric means over {len(rows)} modules.\n")
    print("| | ms | Bytes in the DXIL part |\n|---|--:|--:|")
    for title, measures in ("Umber", [r.ours for r in rows]), ("Mesa", [r.theirs for r in rows]):
        seconds, size = (geometric_mean(column) for column in zip(*measures, strict=True))
        print(f"| {title} | {seconds * 1000:.3f} | {size:,.0f} |")
    slowest = min(rows, key=lambda row: row.speed_ratio)
    largest = max(rows, key=lambda row: row.size_ratio)
    print(f"\nTimes as fast: {geometric_mean(row.speed_ratio for row in rows):.1f}", end="")
    print(f" (least: {slowest.speed_ratio:.1f}, {slowest.point})")
    print(f"Times as large: {geometric_mean(row.size_ratio for row in rows):.3f}", end="")
    print(f" (most: {largest.size_ratio:.2f}, {largest.point})")
    print(f"Times as large, whole container: {geometric_mean(container_ratios):.3f}")


if __name__ == "__main__":
    main()
