"""Prints, as JSON, what this interpreter needs from the host's files."""

import contextlib
import importlib
import json
import os
import sys

if sys.version_info < (3, 9):
    raise SystemExit("it is version %d.%d" % sys.version_info[:2])

# Loading these shows where the libraries behind the standard library are kept.
for name in ("ctypes", "sqlite3", "ssl", "zlib"):
    with contextlib.suppress(ImportError):
        importlib.import_module(name)

libraries = set()
if sys.platform == "linux":
    with open("/proc/self/maps") as maps:
        mapped = [line.split(None, 5)[-1].strip() for line in maps]
    libraries = {os.path.dirname(path) for path in mapped if ".so" in os.path.basename(path)}

print(json.dumps({
    "executable": os.path.realpath(sys.executable),
    "tag": f"{sys.implementation.cache_tag}-{sys.platform}-{os.uname().machine}",
    "modules": [path for path in sys.path if os.path.exists(path)],
    "libraries": sorted(libraries),
}))
