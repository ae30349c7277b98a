"""Applies a call's limits, and recognises the errors that reaching them causes."""

import errno
import resource
import sys

MIB = 1 << 20


def apply(limits: dict[str, int]) -> None:
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_NOFILE, limits["open_files"])
    lower(resource.RLIMIT_FSIZE, limits["scratch_bytes"])
    # The soft limit sends SIGXCPU, which names the cause. The hard one cannot be ignored.
    lower(resource.RLIMIT_CPU, limits["cpu_seconds"], leeway=1)
    if limits["processes"]:
        lower(resource.RLIMIT_NPROC, limits["processes"])
    try:
        lower(resource.RLIMIT_AS, limits["memory_mb"] * MIB)
    except (OSError, ValueError):
        if sys.platform != "darwin":  # macOS refuses a limit below the vast space that it reserves.
            raise


def lower(kind: int, limit: int, leeway: int = 0) -> None:
    ceiling = resource.getrlimit(kind)[1]
    if ceiling == resource.RLIM_INFINITY or ceiling > limit + leeway:
        ceiling = limit + leeway
    resource.setrlimit(kind, (limit if limit < ceiling else ceiling, ceiling))


def reached(error: BaseException, limits: dict[str, int]) -> str:
    """A sentence on the limit that probably caused the error, or nothing."""
    number = error.errno if isinstance(error, OSError) else None
    no_thread = isinstance(error, RuntimeError) and error.args == ("can't start new thread",)
    if isinstance(error, MemoryError) or number == errno.ENOMEM:
        return f"It ran out of memory: memory_mb is {limits['memory_mb']}."
    if (number == errno.EAGAIN or no_thread) and limits["processes"]:
        return f"A call may have {limits['processes']} processes and threads, as far as its memory allows."
    if number in (errno.ENOSPC, errno.EFBIG):
        return f"A call has {limits['scratch_bytes'] // MIB} MiB of scratch space."
    if number == errno.EMFILE:
        return f"A call may have {limits['open_files']} files open."
    if number == errno.EROFS:
        return "A skill can write only in /tmp."
    if isinstance(error, PermissionError) and str(error.filename).startswith("/folders/"):
        return "The sandbox's user may not read this. An administrator can make it readable to all."
    return ""
