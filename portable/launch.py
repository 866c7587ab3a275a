"""What the portable zip's workbench.exe runs."""

import sys
import traceback

try:
    from workbench.cli import main

    main()
except (Exception, SystemExit) as ending:
    # After a double click, the window would close before its message could be read.
    is_failure = not isinstance(ending, SystemExit) or ending.code == 1 or ending.code == 2
    if sys.argv[1:] or not is_failure or not sys.stdin.isatty():
        raise
    if not isinstance(ending, SystemExit):
        traceback.print_exc()
    input("The workbench could not start. Press Enter to close this window.")
    sys.exit(1)
