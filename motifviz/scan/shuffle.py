"""The vector step of the scanner's filter: 64 windows at once, on both strands, with the host's byte shuffle."""

import functools
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

LANES = 64
"""Windows in one step, and bytes in one table: its 16 entries four times over."""

_SHUFFLES = {  # By the feature that each needs, widest first.
    "+avx512bw": ("llvm.x86.avx512.pshuf.b.512", 64),
    "+avx2": ("llvm.x86.avx2.pshuf.b", 32),
    "+ssse3": ("llvm.x86.ssse3.pshuf.b.128", 16),
    "+neon": ("llvm.aarch64.neon.tbl1.v16i8", 16),
}
_BYTE, _WORD, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)


@functools.cache
def host_shuffle() -> tuple[str, int] | None:
    """The shuffle of the processor that numba compiles for, and its bytes; None if there is none.

    numba keys its cache on the same features, so hosts that share a cache folder never share this choice.
    """
    if config.DISABLE_JIT:  # pyright: ignore[reportAttributeAccessIssue]
        return None
    context: Any = cpu_target.target_context
    triple, _, features = context.codegen().magic_tuple()
    return choose_shuffle(triple, features)


def choose_shuffle(triple: str, features: str) -> tuple[str, int] | None:
    """The widest shuffle of a processor, given as LLVM describes it."""
    if triple.startswith(("aarch64", "arm64")):  # Every 64-bit Arm has it, and macOS lists no features.
        return _SHUFFLES["+neon"]
    present = features.split(",") if triple.startswith("x86_64") else []
    return next((shuffle for feature, shuffle in _SHUFFLES.items() if feature in present), None)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def emit_filter(
    builder: Any, shuffle: tuple[str, int], pairs: Any, tables: Any, offsets: Any, count: Any, limit: Any
) -> Any:
    """Emit the loop over ``count`` terms, given pointers to the first of each. Returns each strand's mask."""
    name, size = shuffle
    vector = ir.VectorType(_BYTE, size)
    parts = range(0, LANES, size)

    def load(pointer: Any, at: Any, further: int) -> Any:
        address = builder.gep(pointer, [builder.add(at, _LONG(further))])
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    sums = [{part: cgutils.alloca_once_value(builder, vector(None)) for part in parts} for _ in range(2)]
    with cgutils.for_range(builder, count) as loop:
        offset = builder.load(builder.gep(offsets, [loop.index]))
        for strand in range(2):
            table = load(tables, builder.mul(loop.index, _LONG(2 * LANES)), strand * LANES)
            for part, total in sums[strand].items():
                costs = _call(builder, name, table, load(pairs, offset, part))
                builder.store(_call(builder, f"llvm.uadd.sat.v{size}i8", builder.load(total), costs), total)
    first = builder.insert_element(vector(None), builder.trunc(limit, _BYTE), _WORD(0))
    limits = builder.shuffle_vector(first, first, ir.VectorType(_WORD, size)(None))
    masks = []
    for strand in range(2):
        mask = _LONG(0)
        for part, total in sums[strand].items():
            bits = builder.bitcast(builder.icmp_unsigned("<=", builder.load(total), limits), ir.IntType(size))
            mask = builder.or_(mask, builder.shl(builder.zext(bits, _LONG), _LONG(part)))
        masks.append(mask)
    return masks


@intrinsic
def shuffle_filter(
    typing: Any, pairs: Any, at: Any, tables: Any, offsets: Any, first: Any, last: Any, limit: Any
) -> Any:
    """For each strand, a bit for each of the 64 windows from ``at`` whose costs sum to at most ``limit``.

    Term ``t``, from ``first`` to ``last``, costs ``tables[t, strand, pairs[window + offsets[t]]]``. On a host
    without a shuffle every window passes.
    """
    result = types.UniTuple(types.uint64, 2)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def address(argument: int, index: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, values[argument])
            return builder.gep(array.data, [index])

        masks = [_LONG(-1)] * 2
        if shuffle := host_shuffle():
            start = values[4]
            pointers = address(0, values[1]), address(2, builder.mul(start, _LONG(2 * LANES))), address(3, start)
            masks = emit_filter(builder, shuffle, *pointers, builder.sub(values[5], start), values[6])
        return context.make_tuple(builder, result, masks)

    return result(pairs, types.int64, tables, offsets, types.int64, types.int64, types.int64), generate
