"""Shows bits as each library's arrays, and takes them back. No value is ever converted."""

from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._engine import Port, UsageError

Kind = Literal["numpy", "torch", "jax", "cupy", "bits"]
Bits = NDArray[np.unsignedinteger[Any]]

# NumPy, ml_dtypes, PyTorch and JAX agree on these. An integer's type has its format's name.
TYPE_NAMES = {
    "fp64": "float64",
    "fp32": "float32",
    "tf32": "float32",
    "fp16": "float16",
    "bf16": "bfloat16",
    "e4m3ieee": "float8_e4m3",
    "e8m0": "float8_e8m0fnu",
    "e3m2": "float6_e3m2fn",
    "e2m3": "float6_e2m3fn",
    "e2m1": "float4_e2m1fn",
    **{
        name: f"float8_{name}"
        for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e4m3b11fnuz", "e3m4")
    },
    **{
        f"{sign}int{width}": f"{sign}int{width}"
        for sign in ("", "u")
        for width in (2, 4, 8, 16, 32, 64)
    },
}


def bits_type(port: Port) -> np.dtype[Any]:
    return np.dtype(f"u{port.bytes}")


def dtype_name(value: object) -> str:
    return str(getattr(value, "dtype", "")).removeprefix("torch.")


def fitted(bits: Bits, shape: tuple[int, ...], what: str) -> Bits:
    """Sides of one do not count."""
    if [side for side in bits.shape if side != 1] != [side for side in shape if side != 1]:
        raise ValueError(f"{what} has the shape {bits.shape}, and must have {shape}")
    return bits.reshape(shape)


class Arrays:
    """One port's arrays as unsigned integers, and the base of the other kinds."""

    expected = "a NumPy array"

    def __init__(self, port: Port, device: str) -> None:
        self.port = port
        self.device = device
        self.unsigned = bits_type(port)
        name = None if port.is_packed else TYPE_NAMES.get(port.format)
        self.type = self.find_type(name) if name else None
        self.names = [self.unsigned.name if name is None or self.type is None else name]
        if port.is_truth:
            self.names.append("bool")
        if port.width < 8 or port.format == "e8m0":
            self.names.append("uint8")
        if port.format.startswith("int") or self.type is None:
            self.names.append(f"int{8 * port.bytes}")
        if port.is_packed and port.format == "e2m1":
            self.names.append("float4_e2m1fn_x2")

    def find_type(self, name: str) -> Any:
        return None

    def scope(self) -> AbstractContextManager[Any]:
        """What must be in force while such arrays are made and used."""
        return nullcontext()

    def show(self, bits: Bits) -> Any:
        return bits if self.type is None else bits.view(self.type)

    def holds(self, value: object) -> bool:
        return isinstance(value, np.ndarray | np.generic)

    def on_host(self, value: Any) -> NDArray[Any]:
        return np.asarray(value)

    def take(self, value: Any, what: str) -> Bits:
        if not self.holds(value):
            kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
            raise TypeError(f"{what} is a {kind}, and must be {self.expected} (see arrays=)")
        name = dtype_name(value)
        if name not in self.names:
            raise TypeError(
                f"{what} has the dtype {name}, and as {self.port.format} must have {self.names[0]}"
            )
        return self.on_host(value).view(self.unsigned)


class NumPy(Arrays):
    def find_type(self, name: str) -> Any:
        if hasattr(np, name):
            return np.dtype(name)
        try:
            return getattr(import_module("ml_dtypes"), name, None)
        except ModuleNotFoundError:
            raise UsageError(
                f"NumPy has no {name}. Install ml_dtypes, or use arrays='bits'"
            ) from None


class Torch(Arrays):
    expected = "a torch.Tensor"

    def __init__(self, port: Port, device: str) -> None:
        self.torch = import_module("torch")
        super().__init__(port, device)
        self.signed = np.dtype(f"i{port.bytes}")

    def find_type(self, name: str) -> Any:
        # Its types of less than a byte are placeholders.
        return getattr(self.torch, name, None) if self.port.width >= 8 else None

    def show(self, bits: Bits) -> Any:
        tensor = self.torch.from_numpy(bits.view(self.signed)).to(self.device or "cpu")
        return tensor.view(self.type or getattr(self.torch, self.unsigned.name))

    def holds(self, value: object) -> bool:
        return isinstance(value, self.torch.Tensor)

    def on_host(self, value: Any) -> NDArray[Any]:
        words = value.detach().resolve_neg().view(getattr(self.torch, self.signed.name))
        return np.asarray(words.cpu().numpy())


class Jax(NumPy):
    expected = "a jax.Array"

    def __init__(self, port: Port, device: str) -> None:
        self.jax = import_module("jax")
        super().__init__(port, device)
        platform, _, number = device.partition(":")
        self.place = self.jax.devices(platform)[int(number or 0)] if device else None

    def find_type(self, name: str) -> Any:
        return super().find_type(name) if hasattr(self.jax.numpy, name) else None

    def scope(self) -> AbstractContextManager[Any]:
        # Otherwise JAX narrows 64-bit arrays, and says nothing.
        return self.jax.enable_x64(True) if self.port.bytes == 8 else nullcontext()

    def show(self, bits: Bits) -> Any:
        return self.jax.device_put(super().show(bits), self.place)

    def holds(self, value: object) -> bool:
        return isinstance(value, self.jax.Array)


class CuPy(NumPy):
    expected = "a cupy.ndarray"

    def __init__(self, port: Port, device: str) -> None:
        self.cupy = import_module("cupy")
        super().__init__(port, device)

    def find_type(self, name: str) -> Any:
        return super().find_type(name) if hasattr(np, name) or name == "bfloat16" else None

    def scope(self) -> AbstractContextManager[Any]:
        number = self.device.partition(":")[2]
        return self.cupy.cuda.Device(int(number)) if number else nullcontext()

    def show(self, bits: Bits) -> Any:
        return self.cupy.asarray(bits).view(self.type or self.unsigned)

    def holds(self, value: object) -> bool:
        return isinstance(value, self.cupy.ndarray)

    def on_host(self, value: Any) -> NDArray[Any]:
        return np.asarray(value.view(self.unsigned).get())


KINDS = {"numpy": NumPy, "torch": Torch, "jax": Jax, "cupy": CuPy, "bits": Arrays}


def arrays_for(ports: list[Port], kind: str, device: str) -> list[Arrays]:
    if kind not in KINDS:
        raise UsageError(f"unknown arrays {kind!r}: choose from {', '.join(KINDS)}")
    if kind in ("numpy", "bits") and device not in ("", "cpu"):
        raise UsageError(f"{kind} arrays cannot be on the device {device}")
    return [KINDS[kind](port, device) for port in ports]


def widest(arrays: list[Arrays]) -> Arrays:
    """Its scope serves them all."""
    return max(arrays, key=lambda one: one.port.bytes)
