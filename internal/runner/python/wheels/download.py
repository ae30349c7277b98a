"""Runs pip with limits, and so that a wheel's own dependencies can neither name a URL nor start a build."""

import contextlib
import importlib
import resource
import runpy
import sys
from typing import Any

NO_PIP = 77
LIMITS = {resource.RLIMIT_AS: 4 << 30, resource.RLIMIT_FSIZE: 1 << 30, resource.RLIMIT_CPU: 600}
STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork"}


def refuse_programs(event: str, _: object) -> None:
    """Every build is another process, whatever pip's options say."""
    if event in STARTS_A_PROGRAM:
        raise PermissionError("only wheels can be installed")


def refuse_urls() -> None:
    """pip has no option for this. It follows "name @ url" in a wheel's metadata even with --no-index."""
    requirement = importlib.import_module("pip._internal.req.req_install").InstallRequirement
    construct = requirement.__init__

    def checked(self: Any, *args: Any, **kwargs: Any) -> None:
        construct(self, *args, **kwargs)
        if self.req is not None and self.req.url:
            parent = getattr(self.comes_from, "name", "A package")
            raise SystemExit(f"ERROR: {parent} asks for {self.req.name} by URL, which is not allowed")

    requirement.__init__ = checked


def main() -> None:
    for kind, limit in LIMITS.items():
        with contextlib.suppress(ValueError, OSError):  # The server's own limit is lower already.
            resource.setrlimit(kind, (limit, limit))
    try:
        importlib.import_module("pip")
    except ImportError:
        sys.exit(NO_PIP)
    sys.addaudithook(refuse_programs)
    importlib.import_module("pip._internal.commands.download")  # pip's modules must load in this order.
    refuse_urls()
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    main()
