"""Unpacks a folder of wheels into another and compiles them. It runs in the sandbox, and runs none of their code."""

import compileall
import os
import py_compile
import re
import resource
import shutil
import sys
import warnings
import zipfile

REFUSED = 65
MAX_BYTES, MAX_FILES = 2 << 30, 100_000
DATA_FOLDER = re.compile(r"[^/]+\.data/([^/]+)/(.*)")


def unpack(wheel: zipfile.ZipFile, target: str) -> None:
    for member in wheel.infolist():
        name = member.filename
        if name.startswith("/") or ".." in name.split("/"):
            raise ValueError(f"its path {name!r} leads out of its folder")
        if data := DATA_FOLDER.fullmatch(name):
            if data[1] not in ("purelib", "platlib"):  # Scripts and headers are of no use to an import.
                continue
            name = data[2]
        if not member.is_dir():
            path = os.path.join(target, name.lstrip("/"))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with wheel.open(member) as packed, open(path, "wb") as file:
                shutil.copyfileobj(packed, file)


def main(source: str, target: str) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (600, 600))
    if sys.platform != "darwin":
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    warnings.simplefilter("ignore")
    size = count = 0
    for name in sorted(os.listdir(source)):
        try:
            with zipfile.ZipFile(os.path.join(source, name)) as wheel:
                size += sum(member.file_size for member in wheel.infolist())
                count += len(wheel.infolist())
                if size > MAX_BYTES or count > MAX_FILES:
                    raise ValueError("the packages together are over 2 GiB or 100,000 files")
                unpack(wheel, target)
        except Exception as error:
            if isinstance(error, OSError) and not isinstance(error, (FileExistsError, NotADirectoryError)):
                raise  # Such as a full disk, which is not the wheel's fault.
            print(f"The wheel of {name.partition('-')[0]} cannot be unpacked: {error}.")
            sys.exit(REFUSED)
    # Every call imports afresh from a read-only copy, so the bytecode must be there and ignore file times.
    compileall.compile_dir(target, quiet=2, force=True, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


if __name__ == "__main__":
    main(*sys.argv[1:])
