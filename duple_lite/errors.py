"""The errors that the library raises on purpose."""


class InputError(ValueError):
    """A name, file or setting that cannot be used; the message says why and what to do."""


class TooLargeError(InputError):
    """Data past a stated limit, or a model that this machine's memory cannot hold."""


class TrainingError(RuntimeError):
    """Training or scoring produced something that is not a number."""


class DiskError(InputError):
    """A file that could not be written because its disk is full or failing."""


def out_of_memory(error: BaseException) -> str | None:
    """What to tell the user if this error means that memory ran out, and otherwise ``None``.

    PyTorch reports it as one of several kinds of ``RuntimeError``, so their text has to decide.
    """
    text = str(error).lower() if isinstance(error, RuntimeError) else ""
    if isinstance(error, MemoryError) or "defaultcpuallocator" in text:
        return "This machine ran out of memory."
    if "out of memory" in text or "_alloc_failed" in text:
        return "The GPU ran out of memory. Lower batch_size or --jobs, or use --device cpu."
    return None
