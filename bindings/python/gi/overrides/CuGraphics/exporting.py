# SPDX-License-Identifier: LGPL-2.1-or-later
"""DLPack and the CUDA array interface, for tensors and buffers."""

from __future__ import annotations

import operator
from typing import Any

from gi.overrides import _cugraphics
from gi.repository import CuGraphics

from . import frameworks, streams
from .errors import _, cannot_export, check_open, invalid
from .importing import DLPACK_CPU, DLPACK_CUDA, DLPACK_PINNED, import_tensor

_NO_ORDERING = -1


def _get_type_string(dtype: CuGraphics.DType) -> str:
    if dtype == CuGraphics.DType.BFLOAT16:
        raise AttributeError(_("__cuda_array_interface__ has no bfloat16. Use DLPack."))
    size = CuGraphics.dtype_get_size(dtype)
    return f"{'|' if size == 1 else '<'}{CuGraphics.dtype_get_name(dtype)[0]}{size}"


def _get_consumer(tensor: CuGraphics.Tensor, stream: Any) -> CuGraphics.Stream | None:
    if hasattr(stream, "__index__"):
        stream = operator.index(stream)
        if stream == _NO_ORDERING:
            return None
        if stream < 0:
            raise invalid(
                _("{number} names no stream. Use a handle, 1, 2, -1 or None."), number=stream
            )
        if stream > streams.PER_THREAD:
            ordinal = tensor.get_context().get_device().get_ordinal()
            stream = frameworks.find_current_stream(stream, ordinal) or stream
    return streams.as_stream(stream, tensor)


class Exportable:
    __slots__ = ()

    def _describe_memory(self: Any) -> str:
        return " pinned" * self.is_pinned() + " read-only" * self.is_read_only()

    def __dlpack_device__(self: Any) -> tuple[int, int]:
        check_open(self)
        if self.is_pinned():
            return DLPACK_PINNED, 0
        return DLPACK_CUDA, self.get_context().get_device().get_ordinal()

    def __dlpack__(
        self: Any,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        check_open(self)
        tensor = import_tensor(self, None, None)
        is_versioned = max_version is not None and max_version[0] >= 1

        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if dl_device[0] != DLPACK_CPU or (copy is False and not self.is_pinned()):
                raise cannot_export(
                    _(
                        "The memory can only be shared on its own device, or copied to the host. "
                        "Ask for one of the two."
                    )
                )
            array = tensor.numpy() if copy or not self.is_pinned() else tensor.__array__()
            return array.__dlpack__()
        if tensor.is_read_only() and not is_versioned and not copy:
            raise cannot_export(
                _("Only DLPack 1.0 can mark memory as read-only. Pass max_version, or copy=True.")
            )

        consumer = _get_consumer(tensor, stream)
        if copy:
            tensor = tensor.copy(stream=consumer)
        return _cugraphics.export_capsule(tensor, is_versioned, bool(copy), consumer)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        check_open(self)
        tensor = import_tensor(self, None, None)
        dtype = tensor.get_dtype()
        size = CuGraphics.dtype_get_size(dtype)
        return {
            "version": 3,
            "shape": tensor.shape,
            "typestr": _get_type_string(dtype),
            "strides": None
            if tensor.is_contiguous()
            else tuple(size * each for each in tensor.get_strides()),
            "data": (tensor.share_address(), tensor.is_read_only()),
            "stream": streams.LEGACY,
        }
