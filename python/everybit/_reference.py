"""The right answers, with no kernel."""

import math
from collections.abc import Sequence
from typing import Any, Final, Unpack

import numpy as np

from . import _engine
from ._arrays import Bits, Kind, arrays_for, bits_type, dtype_name, fitted, widest
from ._definitions import defining
from ._engine import Operation, Port, UsageError
from ._options import Answers, listed, words_of

Size = tuple[int, int, int]
DENSE: Final = ("C_CONTIGUOUS", "ALIGNED", "WRITEABLE")


def library_of(value: object) -> str:
    packages = {kind.__module__.partition(".")[0].removesuffix("lib") for kind in type(value).mro()}
    return next((name for name in ("torch", "jax", "cupy") if name in packages), "numpy")


def is_unsigned(value: Any, port: Port) -> bool:
    """Whether it is an array of the bit patterns of another type."""
    return dtype_name(value) == bits_type(port).name and not port.format.startswith("uint")


def kind_of(values: tuple[Any, ...], ports: list[Port]) -> str:
    for value, port in zip(values, ports, strict=True):
        if not is_patterns(value) and (
            library_of(value) != "numpy" or not is_unsigned(value, port)
        ):
            return library_of(value)
    return "bits"


def is_patterns(value: object) -> bool:
    return (
        all(map(is_patterns, value)) if isinstance(value, list | tuple) else isinstance(value, int)
    )


def from_patterns(value: Any, port: Port) -> Bits:
    width = 8 if port.is_packed else port.width
    lowest = -(1 << width - 1) if port.format.startswith("int") else 0
    patterns = np.array(value, dtype=object)
    for pattern in patterns.flat:
        if not lowest <= pattern < 1 << 8 * port.bytes:
            raise UsageError(f"{port.name!r}: {pattern:#x} is not a bit pattern of {port.format}")
    bits = [pattern + (1 << width if pattern < 0 else 0) for pattern in patterns.flat]
    return np.array(bits, bits_type(port)).reshape(patterns.shape)


def from_array(value: Any, port: Port) -> Bits:
    if not hasattr(value, "dtype"):
        raise TypeError(
            f"{port.name!r} is a {type(value).__name__}. Give an array or a scalar with a dtype,"
            " such as numpy.float32(1), or bit patterns as integers"
        )
    is_integer = "int" in port.format
    if not is_integer and dtype_name(value).startswith("int"):
        raise TypeError(f"{port.name!r} has the dtype {value.dtype}. Bit patterns are unsigned")
    library = library_of(value)
    is_bits = is_unsigned(value, port)
    arrays = arrays_for([port], "bits" if is_bits and library == "numpy" else library, "")[0]
    bits = (
        arrays.on_host(value).view(arrays.unsigned)
        if is_bits
        else arrays.take(value, repr(port.name))
    )
    if port.format.startswith("int") and port.width < 8 and not port.is_packed:
        is_extended = bits >= 256 - (1 << port.width - 1)
        return np.where(is_extended, bits & (1 << port.width) - 1, bits)
    return bits


def inputs_of(values: tuple[Any, ...], ports: list[Port]) -> list[Bits]:
    pairs = list(zip(values, ports, strict=True))
    floating = [(value, port) for value, port in pairs if "int" not in port.format]
    if any(hasattr(value, "dtype") and not is_unsigned(value, port) for value, port in floating):
        for value, port in floating:
            if is_patterns(value):
                raise TypeError(
                    f"{port.name!r} is an integer beside floating-point arrays, and could be a"
                    " number or a bit pattern. Give it a dtype"
                )
    return [
        (from_patterns if is_patterns(value) else from_array)(value, port) for value, port in pairs
    ]


def size_of(operation: Operation, inputs: list[Bits]) -> Size:
    def columns(number: int) -> int:
        port = operation.ports[number]
        count: int = inputs[number].shape[-1]
        return count * 8 // port.width if port.is_packed else count

    if inputs[0].ndim == 0 or inputs[0].size == 0 or inputs[-1].size == 0:
        raise ValueError(f"{operation.text} takes arrays with some values in them")
    if operation.is_matrix and inputs[1].ndim not in (1, 2):
        raise ValueError(f"'b' has the shape {inputs[1].shape}, and must be a matrix or a vector")
    width = columns(1) if operation.is_matrix and inputs[1].ndim == 2 else 1
    return math.prod(inputs[0].shape[:-1]), width, columns(0)


def answer_cases(
    operation: Operation, text: str, claim: list[str], inputs: list[Bits]
) -> list[Bits]:
    if "flags" in claim and not operation.has_flags:
        raise UsageError(f"IEEE 754 fixes no flags for {operation.text}")
    shape = np.broadcast_shapes(*(bits.shape for bits in inputs))
    ports = operation.ports[len(inputs) : None if "flags" in claim else -1]
    outputs = [np.empty(shape, bits_type(port)) for port in ports]
    dense = [
        np.require(np.broadcast_to(bits, shape) if bits.shape != shape else bits, None, DENSE)
        for bits in inputs
    ]
    _engine.answer(text, claim, (1, 1, math.prod(shape)), dense + outputs)
    return outputs


def answer_tensors(operation: Operation, claim: list[str], inputs: list[Bits]) -> list[Bits]:
    size = size_of(operation, inputs)
    leading = inputs[0].shape[:-1]
    is_a_column = operation.reduces or (operation.is_matrix and inputs[1].ndim == 1)
    given = iter(inputs)
    arrays, outputs = [], []
    for port, (rows, columns) in zip(operation.ports, operation.shapes(size), strict=True):
        if port.is_output:
            arrays.append(np.empty((rows, columns), bits_type(port)))
            shape = (
                leading
                if is_a_column
                else (*leading, columns)
                if rows == size[0]
                else (rows, columns)
            )
            outputs.append(arrays[-1].reshape(() if port.name == "tensor_scale" else shape))
            continue
        bits = next(given)
        if len(leading) > 1 and bits.shape[: len(leading)] == leading and rows == size[0]:
            bits = bits.reshape(size[0], -1)
        arrays.append(np.require(fitted(bits, (rows, columns), repr(port.name)), None, DENSE))
    _engine.answer(operation.text, claim, size, arrays)
    return outputs


def answers(operation: str, values: tuple[Any, ...], arrays: Kind | None, claim: list[str]) -> Any:
    parsed = Operation(operation)
    ports = [port for port in parsed.ports if not port.is_output]
    if len(values) != len(ports):
        names = ", ".join(port.name for port in ports)
        raise TypeError(f"{parsed.text} takes {names}, and was given {len(values)}")
    kind = kind_of(values, ports)
    inputs = inputs_of(values, ports)
    outputs = (
        answer_cases(parsed, operation, claim, inputs)
        if parsed.is_elementwise
        else answer_tensors(parsed, claim, inputs)
    )

    if arrays is None and all(map(is_patterns, values)):
        results = [bits.tolist() for bits in outputs]
    else:
        device = str(getattr(values[0], "device", "")) if kind == "torch" and arrays is None else ""
        shown = arrays_for(
            [port for port in parsed.ports if port.is_output], arrays or kind, device
        )
        with widest(shown).scope():
            results = [one.show(bits) for one, bits in zip(shown, outputs, strict=False)]
    return results[0] if len(results) == 1 else tuple(results)


def reference(
    operation: str,
    *values: Any,
    arrays: Kind | None = None,
    define: Sequence[str] | None = None,
    **claims: Unpack[Answers],
) -> Any:
    """Gives an operation's correctly rounded results, or those of `model`.

    They are of the inputs' kind unless `arrays` names another. Python's integers, and unsigned
    arrays in the place of floating-point ones, are bit patterns.
    """
    with defining(listed(define)):
        return answers(operation, values, arrays, words_of(claims, Answers))
