"""Fails unless a process in the sandbox can give its children namespaces of their own."""

import ctypes
import os

NEW_MOUNTS, NEW_USERS, NEW_PIDS = 0x20000, 0x10000000, 0x20000000

libc = ctypes.CDLL(None, use_errno=True)
if (
    libc.unshare(NEW_PIDS)
    or libc.setns(os.pidfd_open(os.getpid()), NEW_PIDS)
    or libc.unshare(NEW_MOUNTS)
    or libc.mount(b"tmpfs", b"/tmp", b"tmpfs", ctypes.c_ulong(0), None)
    or libc.unshare(NEW_USERS)
):
    raise SystemExit(os.strerror(ctypes.get_errno()))
