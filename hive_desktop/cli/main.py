"""The entry point. What programs run often, or keep running, is served without loading Typer."""

import io
import sys

from hive_desktop.base.errors import HiveError
from hive_desktop.cli.plain import remark


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows code page lacks most of the characters that notes hold.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(_run(sys.argv[1:]))
    except HiveError as refusal:
        remark(str(refusal))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> int:
    match arguments:
        case ["serve", "--for-launcher"]:
            from hive_desktop.cli.resident import serve_for_launcher

            return serve_for_launcher()
        case ["status", "--json"]:
            from hive_desktop.cli.resident import print_status_json

            return print_status_json()
        case ["window"]:
            from hive_desktop.desktop.window import run_window

            return run_window()
    from hive_desktop.cli.app import run

    return run(arguments)
