"""Hands the gateway the means to answer every connect(2) in this sandbox."""

import ctypes
import os
import socket
import struct

SET_FILTER, NEW_LISTENER, WAIT_THROUGH_SIGNALS = 1, 8, 32
INSTRUCTION_BYTES = 8


def hand_over(control: socket.socket, program: str, seccomp_call: int) -> None:
    """Sends no descriptors if the host forbids the filter. Calls then have no network."""
    listener = install(bytes.fromhex(program), seccomp_call)
    if listener < 0:
        control.send(b"n")
        return
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as relay:
        socket.send_fds(control, [b"n"], [listener, relay.fileno()])
    os.close(listener)


def install(program: bytes, seccomp_call: int) -> int:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // INSTRUCTION_BYTES, ctypes.addressof(instructions))
    syscall = ctypes.CDLL(None).syscall
    syscall.argtypes = [ctypes.c_long] * 3 + [ctypes.c_char_p]
    listener: int = syscall(seccomp_call, SET_FILTER, NEW_LISTENER | WAIT_THROUGH_SIGNALS, header)
    if listener < 0:  # Linux before 5.19 lacks the second flag.
        listener = syscall(seccomp_call, SET_FILTER, NEW_LISTENER, header)
    return listener
