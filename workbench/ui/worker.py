"""The child process that does the app's long work. It ends when the app does, however the app ends.

It reads pickled calls from its parent's pipe, and answers with ("progress", ...) and then ("done" or "failed", ...).
It may also say ("compiling", ...), even before the first call.
"""

import gc
import inspect
import os
import pickle
import signal
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from workbench.api.compiling import on_compiling
from workbench.errors import explain


def send(pipe: Any, message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move off the standard streams, where a library's printing would corrupt them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    lock = threading.Lock()

    def reply(*message: object) -> None:
        whole = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with lock:
            replies.write(whole)
            replies.flush()

    on_compiling(lambda is_compiling: reply("compiling", is_compiling))
    with suppress(Exception):  # a fault here shows itself again, with its message, in the first real job
        _rehearse()
    while True:
        _answer(calls.get(), reply)


def _listen(requests: BinaryIO, calls: "SimpleQueue[bytes]") -> None:
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _answer(call: bytes, reply: Any) -> None:
    try:
        function, arguments, keywords = pickle.loads(call)
        if not inspect.isbuiltin(function) and "progress" in inspect.signature(function).parameters:
            keywords["progress"] = lambda done, total, preview=None: reply("progress", done, total, preview)
            answer = function(*arguments, **keywords)
        else:
            from workbench.api.compare import listening

            with listening(lambda share: reply("progress", share, 1, None)):
                answer = function(*arguments, **keywords)
        reply("done", answer)
    except Exception as error:
        reply("failed", explain(error))


def _rehearse() -> None:
    """Import and compile what a comparison needs, while the analyst is still choosing a file."""
    from workbench import examples
    from workbench.api.compare import compare

    gc.disable()  # the compiler makes many objects, and searching them takes a tenth of its time
    try:
        compare(examples()[0].path, folds=2, repeats=1)
    finally:
        gc.enable()


if __name__ == "__main__":
    main()
