# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns any array into a Tensor: device memory is aliased, host memory is uploaded."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from typing import Any

from gi.overrides import _cugraphics
from gi.repository import CuGraphics

from . import frameworks, host
from .errors import _, invalid, unsupported
from .host import ArrayLike
from .streams import LEGACY, StreamLike, as_stream, context_of, get_handle, stream_for

DLPACK_VERSION = (1, 0)
DLPACK_CPU = 1
DLPACK_CUDA = 2
DLPACK_PINNED = 3
DLPACK_MANAGED = 13
DLPACK_NO_STREAM = -1

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_FOREIGN_BYTE_ORDER = ">" if sys.byteorder == "little" else "<"


def _is_capsule(value: object) -> bool:
    return type(value).__name__ == "PyCapsule"


def _get_dlpack_device(source: Any) -> int | None:
    if frameworks.is_torch_tensor(source) and source.is_cuda:
        return DLPACK_CUDA
    if not hasattr(source, "__dlpack__") or not hasattr(source, "__dlpack_device__"):
        return None
    try:
        kind = source.__dlpack_device__()[0]
    except (BufferError, TypeError, ValueError):
        return None
    if kind not in (DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED, DLPACK_MANAGED):
        message = _("The array is on a device of DLPack type {kind}. Move it to CUDA or the host.")
        raise unsupported(message, kind=int(kind))
    return kind


def is_on_device(source: ArrayLike) -> bool:
    if host.is_numpy_array(source):
        return False
    if isinstance(source, CuGraphics.Buffer | CuGraphics.Tensor):
        return not source.is_pinned()
    if (device := _get_dlpack_device(source)) is not None:
        return device in (DLPACK_CUDA, DLPACK_MANAGED)
    return _is_capsule(source) or hasattr(source, "__cuda_array_interface__")


def _request_capsule(source: Any, stream: int) -> object:
    # PyTorch's current stream need not wait for itself, and PyTorch is slow to find that out.
    if frameworks.is_torch_tensor(source) and stream == (
        frameworks.get_current_stream(source).cuda_stream or LEGACY
    ):
        stream = DLPACK_NO_STREAM
    try:
        return source.__dlpack__(stream=stream, max_version=DLPACK_VERSION)
    except TypeError:
        return source.__dlpack__(stream=stream)


def _find_context(address: int) -> CuGraphics.Context:
    # An empty array has no address, and is refused later, for its shape.
    return (
        CuGraphics.Context.get_for_address(address) if address else CuGraphics.Context.get_default()
    )


def _from_dlpack(
    source: Any, context: CuGraphics.Context | None, stream: StreamLike
) -> CuGraphics.Tensor:
    if not _is_capsule(source):
        handle = LEGACY if stream is None else get_handle(stream) or LEGACY
        with frameworks.select_device(source):
            source = _request_capsule(frameworks.make_exportable(source), handle)
    if context is None and stream is not None and not isinstance(stream, CuGraphics.Stream):
        context = _find_context(_cugraphics.get_capsule_address(source))
    return _cugraphics.import_capsule(source, context, as_stream(stream, context))


def _from_interface(
    source: Any, context: CuGraphics.Context | None, stream: StreamLike
) -> CuGraphics.Tensor:
    interface = source.__cuda_array_interface__
    try:
        address, read_only = interface["data"]
        address = operator.index(address or 0)
        shape = tuple(interface["shape"])
        order, kind, *digits = interface["typestr"]
        size = int("".join(digits))
        code = _TYPE_CODES[kind]
        strides = interface.get("strides")
        is_valid = (
            0 < size <= 16
            and (order != _FOREIGN_BYTE_ORDER or size == 1)
            and interface.get("mask") is None
            and (
                strides is None
                or (len(strides) == len(shape) and all(each % size == 0 for each in strides))
            )
        )
    except (KeyError, TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise invalid(
            _(
                "A tensor needs native numbers, no mask and strides of whole elements, "
                "but __cuda_array_interface__ is {interface}. Pass a plain copy of the array."
            ),
            interface=interface,
        )

    if context is None:
        context = _find_context(address)
    if strides is not None:
        strides = tuple(each // size for each in strides)
    if interface.get("stream") is not None:
        stream = interface["stream"]
    return _cugraphics.import_address(
        source,
        address,
        read_only,
        (code, 8 * size),
        shape,
        strides,
        context,
        as_stream(stream, context),
    )


def import_tensor(
    source: ArrayLike, context: CuGraphics.Context | None, stream: StreamLike
) -> CuGraphics.Tensor:
    """With no context, device memory goes to its owner, and host memory to the default one."""
    if isinstance(source, CuGraphics.Tensor):
        return source
    if isinstance(source, CuGraphics.Buffer):
        return CuGraphics.Tensor.new_for_buffer(
            source, 0, CuGraphics.DType.UINT8, source.get_size()
        )

    if context is None and isinstance(stream, CuGraphics.Stream):
        context = context_of(stream)
    if not is_on_device(source):
        if context is None:
            context = CuGraphics.Context.get_default()
        return host.new_tensor(context, source, as_stream(stream, context))
    if _is_capsule(source) or _get_dlpack_device(source) is not None:
        return _from_dlpack(source, context, stream)
    return _from_interface(source, context, stream)


def as_tensor(source: ArrayLike, owner: Any, stream: CuGraphics.Stream | None) -> CuGraphics.Tensor:
    """For an argument of a method of `owner`, which will use it on `stream`."""
    if isinstance(source, CuGraphics.Tensor):
        return source
    return import_tensor(source, context_of(owner), stream)


def as_buffer(source: ArrayLike, owner: Any, stream: CuGraphics.Stream | None) -> CuGraphics.Buffer:
    if isinstance(source, CuGraphics.Buffer):
        return source
    return as_tensor(source, owner, stream).to_buffer()


def fill(
    target: ArrayLike,
    owner: Any,
    stream: StreamLike,
    write: Callable[[CuGraphics.Tensor, CuGraphics.Stream | None], object],
) -> None:
    """Has `write` fill the target, by way of a tensor if that is an array on the host."""
    stream = stream_for(owner, stream, target)
    if isinstance(target, CuGraphics.Resource) or is_on_device(target):
        write(as_tensor(target, owner, stream), stream)
        return

    array = host.as_host_array(target)
    with CuGraphics.Tensor.new(context_of(owner), array.dtype, array.shape) as tensor:
        write(tensor, stream)
        host.download_into(tensor, target, 0, stream)
