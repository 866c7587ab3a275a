"""The workbench as users get it. These take minutes and need Wine and a network, so only `.ci/windows` runs them."""

import os

collect_ignore_glob = [] if "PORTABLE" in os.environ else ["test_*.py"]
