"""Parts a call from the parent and from other calls, and ends all that it started."""

import os
import signal
from typing import Any, Optional

NEW_MOUNTS, NEW_USERS, NEW_PIDS = 0x20000, 0x10000000, 0x20000000
SHARE_MEMORY, SHARE_FILES = 0x100, 0x400
NO_SETUID, NO_DEVICES = 2, 4
CAPABILITIES_V3 = 0x20080522
STACK_BYTES = 16384
SCRATCH_FILES = 4096


class Processes:
    """The parent's children for one call: the main one, and its namespace's first, if it has one."""

    def __init__(self, main: int, first: Optional[int] = None, stack: object = None) -> None:
        self.main = main
        self.pids = [main] if first is None else [main, first]
        self.targets = [-main, main] if first is None else [first]
        self.stack = stack  # The first process runs on this memory for as long as it lives.

    def kill(self) -> bool:
        """Acts once, as a reaped process's number may be reused. Says whether this was that once."""
        targets, self.targets = self.targets, []
        for target in targets:
            try:
                os.kill(target, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):
                pass  # Already gone; macOS answers "not permitted" for a group of zombies.
        return bool(targets)


class Fence:
    """Only a process group: for a sandbox that serves a single call, or when there is no sandbox."""

    fds: tuple[int, ...] = ()

    def fork(self) -> Optional[Processes]:
        """Returns None in the child."""
        pid = os.fork()
        return Processes(pid) if pid else None

    def close(self) -> None:
        """The child calls this before it runs any of the skill's code."""


class Namespaces(Fence):
    """Gives each call its own process numbers, its own /tmp and its own user namespace."""

    def __init__(self, scratch_bytes: int) -> None:
        import ctypes

        self.scratch_options = b"size=%d,nr_inodes=%d,mode=0700" % (scratch_bytes, SCRATCH_FILES)
        self.ctypes = ctypes
        self.libc = libc = ctypes.PyDLL(None, use_errno=True)
        libc.clone.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p]
        libc.mount.argtypes = [ctypes.c_char_p] * 3 + [ctypes.c_ulong, ctypes.c_char_p]
        for function in (libc.clone, libc.mount, libc.unshare, libc.setns, libc.capset):
            function.errcheck = self.check
        self.pause = ctypes.cast(libc.pause, ctypes.c_void_p)
        self.all_signals = ctypes.create_string_buffer(b"\xff" * 128)
        self.no_signals = ctypes.create_string_buffer(128)
        self.no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
        self.fds = (os.pidfd_open(os.getpid()),)

    def check(self, result: Any, function: Any, _: Any) -> Any:
        if result == -1:
            number = self.ctypes.get_errno()
            raise OSError(number, f"{function.__name__}: {os.strerror(number)}")
        return result

    def fork(self) -> Optional[Processes]:
        stack = self.ctypes.create_string_buffer(STACK_BYTES)
        self.libc.setns(self.fds[0], NEW_PIDS)  # Undoes the previous call's unshare.
        self.libc.unshare(NEW_PIDS)
        first = self.start_first(self.ctypes.addressof(stack) + STACK_BYTES)
        try:
            main = os.fork()
        except OSError:
            os.kill(first, signal.SIGKILL)
            os.waitpid(first, 0)
            raise
        return Processes(main, first, stack) if main else None

    def start_first(self, stack_top: int) -> int:
        """Starts the namespace's first process, whose death kills every other process in it.

        The skill cannot have that role, because a first process ignores its own fatal signals.
        A second fork would double the cost of a call, so this one borrows the parent's memory
        and does nothing but sleep in pause(2), with every signal blocked.
        """
        self.libc.sigprocmask(signal.SIG_SETMASK, self.all_signals, None)
        try:
            return int(self.libc.clone(self.pause, stack_top & ~15, SHARE_MEMORY | SHARE_FILES | signal.SIGCHLD, None))
        finally:
            self.libc.sigprocmask(signal.SIG_SETMASK, self.no_signals, None)

    def close(self) -> None:
        self.libc.unshare(NEW_MOUNTS)
        self.libc.mount(b"tmpfs", b"/tmp", b"tmpfs", NO_SETUID | NO_DEVICES, self.scratch_options)
        # A new user namespace has no power over the mounts, and counts its processes apart.
        # No user is mapped in it, so it cannot make further ones.
        self.libc.unshare(NEW_USERS)
        self.libc.capset(*self.no_capabilities)
