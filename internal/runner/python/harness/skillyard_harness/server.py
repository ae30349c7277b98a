"""The warm parent. It forks for each call, and never runs a skill's code or reads a payload."""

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


class Running:
    """A call in progress. The gateway ends it through the lifeline, and reads its exit code there."""

    def __init__(self, processes: Processes, lifeline: int) -> None:
        self.processes = processes
        self.lifeline = lifeline
        self.unreaped = set(processes.pids)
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
                ready = {fd for fd, _ in self.events.poll()}
                for lifeline in ready & self.by_lifeline.keys():
                    self.end(self.by_lifeline[lifeline])
                if self.wakeup in ready:
                    os.read(self.wakeup, 4096)
                    self.reap()
                if CONTROL_FD in ready:
                    message, fds, _, _ = socket.recv_fds(self.control, 1, 3)
                    if not message:
                        break
                    self.begin(skill, fence, fds)
        finally:
            for running in list(self.by_lifeline.values()):
                self.end(running)
        os._exit(0)

    def begin(self, skill: Skill, fence: Fence, fds: list[int]) -> None:
        try:
            channel, output, lifeline = fds
            processes = fence.fork()
        except (OSError, ValueError) as error:  # Out of processes or descriptors: the other calls go on.
            print(f"cannot begin a call: {error}", flush=True)
            for fd in fds:
                os.close(fd)
            return
        if processes is None:
            try:
                self.leave(channel, output, highest=max([*fds, *self.by_lifeline, *fence.fds]))
                call.run(skill, fence, CONTROL_FD)
            finally:
                os._exit(1)
        os.close(channel)
        os.close(output)
        running = self.by_lifeline[lifeline] = Running(processes, lifeline)
        self.by_pid.update(dict.fromkeys(processes.pids, running))
        self.events.register(lifeline, select.POLLIN)

    def leave(self, channel: int, output: int, highest: int) -> None:
        """In the child, lets go of everything that belongs to the parent or to another call."""
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(channel, CONTROL_FD, inheritable=False)
        os.closerange(CONTROL_FD + 1, highest + 1)

    def end(self, running: Running) -> None:
        if running.processes.kill():
            self.events.unregister(running.lifeline)

    def reap(self) -> None:
        while self.by_pid:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            running = self.by_pid.pop(pid, None)
            if running is None:  # An orphan, which the first process of a namespace inherits.
                continue
            self.end(running)
            running.unreaped.remove(pid)
            if pid == running.processes.main:
                running.exit_code = os.waitstatus_to_exitcode(status)
            if not running.unreaped:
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
