# SPDX-License-Identifier: LGPL-2.1-or-later
"""`await` for the library's asynchronous calls, under asyncio or a GLib main loop."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future, InvalidStateError, wait
from typing import Any, TypeVar

from gi.repository import Gio, GLib

_Result = TypeVar("_Result")

# Seconds. A compilation does not end at once when it is cancelled.
_EXIT_PATIENCE = 5


class _Dispatcher:
    """A main context with a thread, on which calls complete whichever loop awaits them."""

    def __init__(self) -> None:
        self.pending: dict[Future[None], Gio.Cancellable] = {}
        self._context = GLib.MainContext.new()
        self._owner = threading.Lock()
        self._turnstile = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_running = True

    def _run(self) -> None:
        while self._is_running:
            with self._turnstile:
                self._owner.acquire()
            try:
                self._context.iteration(True)
            finally:
                self._owner.release()

    @contextlib.contextmanager
    def lend_context(self) -> Iterator[None]:
        """A call must start on its caller's thread, which has to own the context meanwhile."""
        with self._turnstile:
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="cugraphics", daemon=True)
                self._thread.start()
            self._context.wakeup()
            with self._owner:
                self._context.push_thread_default()
                try:
                    yield
                finally:
                    self._context.pop_thread_default()

    def stop(self) -> None:
        pending = self.pending.copy()
        for cancellable in pending.values():
            cancellable.cancel()
        wait(pending, _EXIT_PATIENCE)
        self._is_running = False
        self._context.wakeup()
        if self._thread is not None:
            self._thread.join(_EXIT_PATIENCE)


_dispatcher = _Dispatcher()


def _replace_dispatcher() -> None:
    global _dispatcher
    _dispatcher = _Dispatcher()


os.register_at_fork(after_in_child=_replace_dispatcher)


def stop() -> None:
    _dispatcher.stop()


class _Pending(Coroutine[Any, None, Any]):
    """A call under way. It needs no await to go on, so unlike a native coroutine it never warns."""

    def __init__(self, future: Future[Any], claim: Callable[[Any], Any] | None) -> None:
        self._future = future
        self._claim = claim
        self._steps = _wait(future, claim)

    def __await__(self) -> Generator[Any, None, Any]:
        return _wait(self._future, self._claim)

    def send(self, value: None) -> Any:
        return self._steps.send(value)

    def throw(self, *exception: Any) -> Any:
        self._future.cancel()
        return self._steps.throw(*exception)

    def close(self) -> None:
        self._future.cancel()
        self._steps.close()


def _wait(future: Future[Any], claim: Callable[[Any], Any] | None) -> Generator[Any, None, Any]:
    asyncio = sys.modules.get("asyncio")
    if asyncio is not None and not _stepping.is_active:
        yield from asyncio.wrap_future(future).__await__()
    elif not future.done():
        try:
            yield future
        except GeneratorExit:
            # Others may await the same call, but a read that nobody claims keeps its reader busy.
            if claim is not None:
                future.cancel()
            raise
    return future.result() if claim is None else claim(future.result())


def _settle(future: Future[Any], get_result: Callable[[], Any]) -> None:
    """The future may have been cancelled meanwhile."""
    with contextlib.suppress(InvalidStateError):
        try:
            result = get_result()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)


def _once(finish: Callable[[Gio.AsyncResult], Any]) -> Callable[[Gio.AsyncResult], Any]:
    """A call can be finished only once, so a second await gets the same result or exception."""
    outcome: Future[Any] = Future()

    def claim(result: Gio.AsyncResult) -> Any:
        if not outcome.done():
            _settle(outcome, lambda: finish(result))
        return outcome.result()

    return claim


def call(
    start: Callable[..., None],
    finish: Callable[[Gio.AsyncResult], Any],
    cancellable: Gio.Cancellable | None,
    callback: Callable[..., object] | None,
    user_data: tuple[object, ...],
    *,
    consumes: bool = False,
) -> Any:
    """Starts a call now. With a callback it is GIO's; with none it gives a coroutine.

    A `finish` that consumes something is left to the coroutine, which may yet be cancelled.
    """
    if callback is not None:
        return start(cancellable, callback, *user_data)

    # Cancelling one wait must not cancel all that share the caller's cancellable.
    own = Gio.Cancellable()
    link = 0 if cancellable is None else cancellable.connect(lambda *_: own.cancel())
    future: Future[Any] = Future()
    ended: Future[None] = Future()
    dispatcher = _dispatcher

    def end() -> None:
        if cancellable is not None:
            cancellable.disconnect(link)
        del dispatcher.pending[ended]
        ended.set_result(None)

    def on_ready(source: object, result: Gio.AsyncResult) -> None:
        _settle(future, lambda: result if consumes else finish(result))
        end()

    dispatcher.pending[ended] = own
    try:
        with dispatcher.lend_context():
            start(own, on_ready)
    except Exception:
        end()
        raise
    future.add_done_callback(lambda _: own.cancel())
    return _Pending(future, _once(finish) if consumes else None)


class _Stepping(threading.local):
    is_active = False


_stepping = _Stepping()


def spawn(coroutine: Coroutine[Any, Any, _Result]) -> Future[_Result]:
    """Runs a coroutine on this thread's GLib main context, with no asyncio.

    It may await the library's calls, and coroutines that do. The future has its outcome.
    """
    context = GLib.MainContext.ref_thread_default()
    outcome: Future[_Result] = Future()

    def step(*_: object) -> bool:
        was_active, _stepping.is_active = _stepping.is_active, True
        try:
            if outcome.cancelled():
                coroutine.close()
            else:
                coroutine.send(None).add_done_callback(schedule)
        except StopIteration as end:
            with contextlib.suppress(InvalidStateError):
                outcome.set_result(end.value)
        except Exception as error:
            coroutine.close()
            with contextlib.suppress(InvalidStateError):
                outcome.set_exception(error)
        finally:
            _stepping.is_active = was_active
        return GLib.SOURCE_REMOVE

    def schedule(*_: object) -> None:
        source = GLib.idle_source_new()
        source.set_priority(GLib.PRIORITY_DEFAULT)
        source.set_callback(step)
        source.attach(context)

    outcome.add_done_callback(lambda _: schedule() if outcome.cancelled() else None)
    schedule()
    return outcome
