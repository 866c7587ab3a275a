"""Builds the portable zip for Windows: `python3 portable/build.py [FOLDER]`. It needs micromamba, and a network.

Python comes from conda-forge and the libraries from PyPI. Nothing of Windows' is run, so it is built on Linux.
"""

import argparse
import io
import json
import runpy
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = "3.12"
TOP = "Workbench"
# Explorer unpacks no path of 260 letters or more. This leaves 110 for the folder that the user chooses.
LONGEST_NAME = 149
UNUSED_MODULES = ("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "lib2to3", "site-packages", "__pycache__")
UNUSED_BINARIES = ("_test*", "_ctypes_test*", "_tkinter*", "tcl*", "tk*", "*.pdb", "api-ms-*")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HERE.parent / "dist", help="where the zip goes")
    folder = parser.parse_args().folder
    if not shutil.which("micromamba"):
        sys.exit("The build needs micromamba on the PATH, to fetch Python for Windows from conda-forge.")
    version = runpy.run_path(str(HERE.parent / "workbench" / "version.py"))["VERSION"]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        tools, windows, top = (Path(scratch).resolve() / name for name in ("tools", "windows", TOP))
        # Bytecode belongs to one version of Python, so the tools have the same.
        from_conda(tools, f"python={PYTHON}", "uv", "distlib")
        from_conda(windows, f"python={PYTHON}", "--platform", "win-64")
        add_python(windows, top / "python")
        add_libraries(tools, top / "python" / "Lib" / "site-packages")
        add_bytecode(tools, top)
        add_launcher(tools, top)
        print(pack(top, Path(scratch) / "draft.zip").replace(folder / f"workbench-{version}-windows.zip"))


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def from_conda(prefix: Path, *words: str) -> None:
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        prefix,
        "--override-channels",
        "-c",
        "conda-forge",
        *words,
    )


def add_python(conda: Path, python: Path) -> None:
    """Laid out as python.org's is, so that it needs no activation and nothing on the PATH."""
    shutil.copytree(conda / "Lib", python / "Lib", ignore=shutil.ignore_patterns(*UNUSED_MODULES))
    (python / "DLLs").mkdir()
    beside = [conda / "python.exe", *conda.glob("*.dll")]
    modules = [*conda.glob("DLLs/*.pyd"), *conda.glob("Library/bin/*.dll")]
    for files, folder in ((beside, python), (modules, python / "DLLs")):
        for file in files:
            if not any(map(file.match, UNUSED_BINARIES)) and not (python / file.name).exists():
                shutil.copyfile(file, folder / file.name)
    # With this file, Python and its child processes ignore the registry, PYTHONPATH and any other Python's packages.
    (python / f"python{PYTHON.replace('.', '')}._pth").write_bytes(b"DLLs\r\nLib\r\nLib\\site-packages\r\n")
    for record in conda.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if (terms := Path(package["extracted_package_dir"]) / "info" / "licenses").is_dir():
            shutil.copytree(terms, python / "licences" / package["name"])


def add_libraries(tools: Path, packages: Path) -> None:
    """The workbench and what it depends on. Unlike pip, uv reads the conditions on dependencies as Windows would."""
    target = ["--target", packages, "--python", tools / "bin" / "python", "--python-platform", "x86_64-pc-windows-msvc"]
    wheels = tools / "wheels"
    uv = [tools / "bin" / "uv", "--quiet", "--system-certs"]
    run(*uv, "build", "--wheel", "--python", tools / "bin" / "python", "--out-dir", wheels, HERE.parent)
    run(*uv, "pip", "install", *target, "--only-binary", ":all:", "--link-mode", "copy", *wheels.glob("*.whl"))
    # Their own tests, C headers, notebook extensions, and scripts that name the builder's Python.
    unused = [
        "*/**/tests",
        "pyarrow/include",
        "pyarrow/src",
        "streamlit/.agents",
        "*/labextension",
        "bin",
        "share",
        "etc",
    ]
    for folder in [found for pattern in unused for found in packages.glob(pattern)]:
        shutil.rmtree(folder, ignore_errors=True)
    for record in packages.glob("*.dist-info/direct_url.json"):  # it names the builder's folder
        record.unlink()


def add_bytecode(tools: Path, top: Path) -> None:
    """A folder that cannot be written would be compiled at every start. Unpacking changes dates, so none is checked."""
    options = ["-q", "-f", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", top]
    options += ["-x", "olefile2"]  # it is written for Python 2
    run(tools / "bin" / "python", "-W", "ignore", "-m", "compileall", *options, top)


def add_launcher(tools: Path, top: Path) -> None:
    """The launcher that pip uses. A batch file would read its arguments again, taking `age>50` for a redirection."""
    [launcher] = tools.glob(f"lib/python{PYTHON}/site-packages/distlib/t64.exe")
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(HERE / "launch.py", "__main__.py")
    first_line = b"#!<launcher_dir>\\python\\python.exe\r\n"
    (top / "workbench.exe").write_bytes(launcher.read_bytes() + first_line + script.getvalue())
    (top / "Read me.txt").write_text((HERE / "read-me.txt").read_text("utf-8"), "utf-8", newline="\r\n")
    shutil.copytree(HERE.parent / "datasets", top / "examples")


def pack(top: Path, path: Path) -> Path:
    names = sorted(file.relative_to(top.parent).as_posix() for file in top.rglob("*") if file.is_file())
    if len(longest := max(names, key=len)) > LONGEST_NAME:
        sys.exit(f"{longest} has more than {LONGEST_NAME} letters, so Windows might not unpack it.")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
        for name in names:
            archive.write(top.parent / name, name)
    return path


if __name__ == "__main__":
    main()
