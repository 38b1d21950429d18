"""The bundle's `hive-desktop`. The two flags stand in for `python -m`, which a bundle lacks."""

import sys

if sys.argv[1:] == ["--probe-toolkits"]:
    from hive_desktop.machine.toolkits import report as main
elif sys.argv[1:] == ["--index-helper"]:
    from hive_desktop.index.helper import main
else:
    from hive_desktop.cli.main import main

main()
