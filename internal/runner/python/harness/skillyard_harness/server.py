"""The warm parent. It forks for each call, and never runs a skill's code or reads a payload.

After a fork, each page that either side writes is copied, and Python writes to whatever it looks
at. So the code that runs for every call stays close to the built-in modules.
"""

import _signal  # type: ignore[import]
import gc
import os
import resource
import select
import signal
import socket
from typing import NoReturn

from . import call
from .fence import Fence, Processes
from .skill import Skill

CONTROL_FD = 3
MAX_FDS = 4096
RIGHTS_BYTES = socket.CMSG_LEN(5 * 4)


class Running:
    """A call in progress. The gateway ends it through the lifeline, and reads its exit code there."""

    def __init__(self, processes: Processes, lifeline: int) -> None:
        self.processes = processes
        self.lifeline = lifeline
        self.unreaped = len(processes.pids)
        self.exit_code = 0


class Server:
    def __init__(self, single_use: bool) -> None:
        self.single_use = single_use
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        os.closerange(CONTROL_FD + 1, max(MAX_FDS, min(os.sysconf("SC_OPEN_MAX"), 1 << 20)))
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, MAX_FDS), hard))
        self.control = socket.socket(fileno=CONTROL_FD)
        self.control.setblocking(True)
        self.by_pid: dict[int, Running] = {}
        self.by_lifeline: dict[int, Running] = {}
        self.wakeup, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # The first process of a namespace gets only the signals that it handles.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self.events = select.poll()
        self.events.register(CONTROL_FD, select.POLLIN)
        self.events.register(self.wakeup, select.POLLIN)

    def serve(self, skill: Skill, fence: Fence) -> NoReturn:
        """Serves until the gateway closes the control socket, as it does by dying."""
        call.warm_up()
        gc.freeze()  # A child that collected the parent's objects would copy every page.
        try:
            while True:
                ready = dict(self.events.poll())
                for fd in ready:
                    if fd in self.by_lifeline:
                        self.end(self.by_lifeline[fd])
                if self.wakeup in ready:
                    os.read(self.wakeup, 4096)
                    self.reap(fence)
                if CONTROL_FD in ready:
                    message, rights, _, _ = self.control.recvmsg(1, RIGHTS_BYTES)
                    if not message:
                        break
                    self.begin(skill, fence, memoryview(rights[0][2]).cast("i").tolist() if rights else [])
        finally:
            for running in list(self.by_lifeline.values()):
                self.end(running)
        os._exit(0)

    def begin(self, skill: Skill, fence: Fence, fds: list[int]) -> None:
        try:
            channel, output, lifeline, *doors = fds
            processes = fence.fork()
        except (OSError, ValueError) as error:  # Out of processes or descriptors: the other calls go on.
            print(f"cannot begin a call: {error}", flush=True)
            for fd in fds:
                os.close(fd)
            return
        if processes is None:
            try:
                self.leave(channel, output, doors, max([*fds, *self.by_lifeline, *fence.fds]))
                call.run(skill, fence, CONTROL_FD)
            finally:
                os._exit(1)
        for fd in (channel, output, *doors):
            os.close(fd)
        running = self.by_lifeline[lifeline] = Running(processes, lifeline)
        for pid in processes.pids:
            self.by_pid[pid] = running
        self.events.register(lifeline, select.POLLIN)

    def leave(self, channel: int, output: int, doors: list[int], highest: int) -> None:
        """In the child, lets go of everything that belongs to the parent or to another call."""
        os.setsid()
        _signal.set_wakeup_fd(-1)
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(channel, CONTROL_FD, inheritable=False)
        for door in doors:
            try:
                os.write(door, b"0")
            except OSError as error:  # The limits on each process still hold.
                print(f"The call could not join its cgroup: {error}", flush=True)
        os.closerange(CONTROL_FD + 1, highest + 1)

    def end(self, running: Running) -> None:
        if running.processes.kill():
            self.events.unregister(running.lifeline)

    def reap(self, fence: Fence) -> None:
        while self.by_pid:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            running = self.by_pid.pop(pid, None)
            if running is None:  # An orphan, which the first process of a namespace inherits.
                continue
            self.end(running)
            running.unreaped -= 1
            if pid == running.processes.main:
                running.exit_code = os.waitstatus_to_exitcode(status)
            if not running.unreaped:
                fence.forget(running.processes)
                self.report(running)

    def report(self, running: Running) -> None:
        del self.by_lifeline[running.lifeline]
        try:
            os.write(running.lifeline, b"%d" % running.exit_code)
        except OSError:
            pass  # The gateway has stopped waiting.
        os.close(running.lifeline)
        if self.single_use:
            os._exit(0)  # Ends the sandbox, and with it whatever the call left running.
