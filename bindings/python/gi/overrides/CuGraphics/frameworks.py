# SPDX-License-Identifier: LGPL-2.1-or-later
"""What PyTorch and CuPy need beyond the standard protocols. Neither is ever imported here."""

from __future__ import annotations

import contextlib
import sys
from typing import Any


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_torch_tensor(value: object) -> bool:
    return _is_instance(value, "torch", "Tensor")


def make_exportable(array: Any) -> Any:
    """PyTorch exports no tensor that requires gradients, or is conjugated or negated lazily."""
    if not is_torch_tensor(array):
        return array
    if array.requires_grad:
        array = array.detach()
    return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array


def select_device(array: Any) -> contextlib.AbstractContextManager[object]:
    """PyTorch exports only from its current device."""
    if is_torch_tensor(array) and array.get_device() != sys.modules["torch"].cuda.current_device():
        return sys.modules["torch"].cuda.device_of(array)
    return contextlib.nullcontext()


def get_current_stream(array: Any) -> Any:
    """The stream on which the array's own library would work on it now, or None."""
    if is_torch_tensor(array):
        torch = sys.modules["torch"]
        return torch.cuda.current_stream(array.get_device()) if array.is_cuda else None
    if _is_instance(array, "cupy", "ndarray"):
        return sys.modules["cupy"].cuda.get_current_stream(array.device.id)
    return None


def find_current_stream(handle: int, ordinal: int) -> Any:
    """The object behind a bare handle, which is all that DLPack tells of the consumer's stream."""
    torch = sys.modules.get("torch.cuda")
    if torch is not None and torch.is_initialized() and ordinal < torch.device_count():
        stream = torch.current_stream(ordinal)
        if stream.cuda_stream == handle:
            return stream

    cupy = sys.modules.get("cupy.cuda")
    if cupy is not None:
        stream = cupy.get_current_stream(ordinal)
        if stream.ptr == handle:
            return stream
    return None


def get_handle(stream: Any) -> int | None:
    if _is_instance(stream, "torch.cuda", "Stream"):
        return stream.cuda_stream
    if any(_is_instance(stream, "cupy.cuda", name) for name in ("Stream", "ExternalStream")):
        return stream.ptr
    return None


def keeps_its_handle(stream: Any) -> bool:
    """Whether the handle is good for as long as the object lives. An external stream's is not."""
    if _is_instance(stream, "torch.cuda", "Stream"):
        # PyTorch never destroys its own streams, and numbers an external one by its handle.
        return stream.stream_id != stream.cuda_stream
    return _is_instance(stream, "cupy.cuda", "Stream")
