"""The bundle's `hive-desktop`."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.argv[1:] == ["--probe-toolkits"]:
        from hive_desktop.machine.toolkits import report as main
    else:
        from hive_desktop.cli.main import main
    sys.exit(main())
