"""Parts a call from the parent and from other calls, and ends all that it started."""

import os
import signal
from typing import Any, Optional

NEW_MOUNTS, NEW_USERS, NEW_PIDS = 0x20000, 0x10000000, 0x20000000
SHARE_MEMORY, SHARE_FILES = 0x100, 0x400
NO_SETUID, NO_DEVICES = 2, 4
CAPABILITIES_V3 = 0x20080522
KILL, SET_MASK = int(signal.SIGKILL), int(signal.SIG_SETMASK)
FIRST_FLAGS = SHARE_MEMORY | SHARE_FILES | int(signal.SIGCHLD)
STACK_BYTES = 16384
SCRATCH_FILES = 4096

Stack = tuple[Any, Any]  # The memory, and a pointer to its top.


class Processes:
    """The parent's children for one call: the main one, and its namespace's first, if it has one."""

    def __init__(self, main: int, first: Optional[int] = None, stack: Any = None) -> None:
        self.main = main
        self.pids = [main] if first is None else [main, first]
        self.targets = [-main, main] if first is None else [first]
        self.stack = stack  # The first process runs on this memory for as long as it lives.

    def kill(self) -> bool:
        """Acts once, as a reaped process's number may be reused. Says whether this was that once."""
        targets, self.targets = self.targets, []
        for target in targets:
            try:
                os.kill(target, KILL)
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

    def forget(self, processes: Processes) -> None:
        """The parent calls this once it has reaped them all."""

    def close(self) -> None:
        """The child calls this before it runs any of the skill's code."""

    def is_alone(self) -> bool:
        """Whether the child is sure that the call has no other process."""
        return False


class Namespaces(Fence):
    """Gives each call its own process numbers, its own /tmp and its own user namespace."""

    def __init__(self, scratch_bytes: int) -> None:
        import ctypes

        self.scratch_options = b"size=%d,nr_inodes=%d,mode=0700" % (scratch_bytes, SCRATCH_FILES)
        self.ctypes = ctypes
        self.libc = libc = ctypes.PyDLL(None, use_errno=True)
        for name in ("clone", "mount", "unshare", "setns", "capset", "sigprocmask", "kill"):
            getattr(libc, name)  # Looks it up once, for every child.
        self.mount_flags = ctypes.c_ulong(NO_SETUID | NO_DEVICES)
        self.stacks: list[Stack] = []
        self.pause = ctypes.cast(libc.pause, ctypes.c_void_p)
        self.all_signals = ctypes.create_string_buffer(b"\xff" * 128)
        self.no_signals = ctypes.create_string_buffer(128)
        self.no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
        self.fds = (os.pidfd_open(os.getpid()),)

    def error(self, doing: str) -> OSError:
        number = self.ctypes.get_errno()
        return OSError(number, f"{doing}: {os.strerror(number)}")

    def new_stack(self) -> Stack:
        memory = self.ctypes.create_string_buffer(STACK_BYTES)
        return memory, self.ctypes.c_void_p((self.ctypes.addressof(memory) + STACK_BYTES) & ~15)

    def forget(self, processes: Processes) -> None:
        self.stacks.append(processes.stack)

    def fork(self) -> Optional[Processes]:
        stack = self.stacks.pop() if self.stacks else self.new_stack()
        if self.libc.setns(self.fds[0], NEW_PIDS) or self.libc.unshare(NEW_PIDS):  # The first undoes the last unshare.
            raise self.error("making a PID namespace")
        first = self.start_first(stack[1])
        try:
            main = os.fork()
        except OSError:
            os.kill(first, signal.SIGKILL)
            os.waitpid(first, 0)
            raise
        return Processes(main, first, stack) if main else None

    def start_first(self, stack_top: Any) -> int:
        """Starts the namespace's first process, whose death kills every other process in it.

        The skill cannot have that role, because a first process ignores its own fatal signals.
        A second fork would double the cost of a call, so this one borrows the parent's memory
        and does nothing but sleep in pause(2), with every signal blocked.
        """
        self.libc.sigprocmask(SET_MASK, self.all_signals, None)
        try:
            pid: int = self.libc.clone(self.pause, stack_top, FIRST_FLAGS, None)
            if pid < 0:
                raise self.error("clone")
            return pid
        finally:
            self.libc.sigprocmask(SET_MASK, self.no_signals, None)

    def close(self) -> None:
        libc = self.libc
        if libc.unshare(NEW_MOUNTS) or libc.mount(b"tmpfs", b"/tmp", b"tmpfs", self.mount_flags, self.scratch_options):
            raise self.error("mounting /tmp")
        # A new user namespace has no power over the mounts, and counts its processes apart.
        # No user is mapped in it, so it cannot make further ones.
        if libc.unshare(NEW_USERS) or libc.capset(*self.no_capabilities):
            raise self.error("giving up capabilities")

    def is_alone(self) -> bool:
        return bool(self.libc.kill(-1, 0))  # It fails if there is only the first process and this one.
