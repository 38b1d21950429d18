# One folder with the app and the launcher side by side. packaging/bundle.py runs this.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from hive_desktop import __version__
from hive_desktop.machine.autostart import APP_ID

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
LINUX, MACOS, WINDOWS = (sys.platform == name for name in ("linux", "darwin", "win32"))
ICON = None if LINUX else str(ROOT / "assets" / "icon.png")

# Toolkits that we do not ship, and what only a developer's environment holds.
LEFT_OUT = "tkinter qtpy PyQt5 PyQt6 PySide6".split()
LEFT_OUT += "mypy pytest hypothesis setuptools".split()


def analyse(script, **options):
    hooks = [str(HERE / "clean_environment.py")]
    return Analysis([str(HERE / script)], pathex=[str(ROOT)], runtime_hooks=hooks, excludes=LEFT_OUT, **options)


def program(analysis, name, console=True):
    return EXE(PYZ(analysis.pure), analysis.scripts, name=name, console=console, icon=ICON, exclude_binaries=True)


def use_the_systems_gtk(analysis):
    """WebKit cannot be bundled, and it only works with the GTK that it was built for."""
    hooks = {f"pyi_rth_{name}" for name in ("gi", "gio", "glib", "gtk", "gdkpixbuf")}
    folders = ("gi_typelibs/", "gio_modules/", "lib/gdk-pixbuf/", "share/", "etc/")
    analysis.scripts = [entry for entry in analysis.scripts if entry[0] not in hooks]
    analysis.datas = [entry for entry in analysis.datas if not entry[0].startswith(folders)]
    analysis.binaries = [entry for entry in analysis.binaries if not entry[0].startswith(folders)]
    analysis.exclude_system_libraries()


app = analyse(
    "app.py",
    # Operations, replies and Textual's widgets are all imported by name at run time.
    hiddenimports=[
        *collect_submodules("hive_desktop"),
        *collect_submodules("textual.widgets"),
        *collect_submodules("shellingham"),
    ],
    datas=[
        *((str(ROOT / folder), f"hive_desktop/{folder}") for folder in ("assets", "webui")),
        *collect_data_files("hive_desktop"),
        # The built-in embedding model, which is found through its package's metadata. That has its licence too.
        *collect_data_files("wordllama", includes=["weights/*.safetensors", "tokenizers/*.json"]),
        *copy_metadata("wordllama"),
    ],
    hooksconfig={"gi": {"icons": [], "themes": [], "languages": [], "module-versions": {"Gtk": "3.0"}}},
)
launcher = analyse("launcher.py")
if LINUX:
    use_the_systems_gtk(app)
    use_the_systems_gtk(launcher)

# On macOS, `console` only decides the kind of bundle. On Windows, the shortcuts use a twin with no console.
programs = [program(app, "hive-desktop", console=not MACOS), program(launcher, "hive-mcp", console=not MACOS)]
if WINDOWS:
    programs.append(program(app, "hive-desktopw", console=False))
folder = COLLECT(*programs, app.binaries, app.datas, launcher.binaries, launcher.datas, name="hive-desktop")

if MACOS:
    BUNDLE(
        folder,
        name="Hive Desktop.app",
        icon=ICON,
        bundle_identifier=APP_ID,
        version=__version__,
        info_plist={
            "CFBundleExecutable": "hive-desktop",
            # The tray has no Dock icon. The window's process asks for one while it is open.
            "LSUIElement": True,
            "NSAppTransportSecurity": {"NSAllowsLocalNetworking": True},
        },
    )
