"""Every figure of docs/performance.md, as one Markdown table. Keep the machine idle while it runs."""

import compileall
import subprocess
import sys
from pathlib import Path

import workbench

BENCHMARKS = [
    "comparison", "boosting", "growth", "weka", "readers", "prepare", "audit", "scoring", "views", "reports",
    "saved_files", "reasons", "corners", "follow_up", "maps", "image_files", "network", "app",
]  # fmt: skip


def main() -> None:
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)  # as pip does for the peers
    print("| work | ours | peer | its time | ours is so many times as fast | |\n|---|---|---|---|---|---|", flush=True)
    for name in sys.argv[1:] or BENCHMARKS:
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)


if __name__ == "__main__":
    main()
