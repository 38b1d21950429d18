"""The bundle's `hive-mcp`."""

import sys

from hive_desktop.launcher.main import main

sys.exit(main())
