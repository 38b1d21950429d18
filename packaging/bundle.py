"""Freeze the app, and wrap it as this platform's installer in dist/. `bootstrap.py bundle` runs this."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

from hive_desktop import __version__
from hive_desktop.machine.system_packages import APT_LIBRARIES

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD = ROOT / "build"
DIST = ROOT / "dist"
FROZEN = DIST / "hive-desktop"


def freeze() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
    command += ["--distpath", str(DIST), "--workpath", str(BUILD / "pyinstaller")]
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        # PyInstaller imports pystray to find its backends, which takes a display.
        command = ["xvfb-run", "--auto-servernum", *command]
    subprocess.run([*command, PACKAGING / "pyinstaller" / "hive-desktop.spec"], check=True)


def debian_package() -> Path:
    work = fresh_folder(BUILD / "deb")
    tree = work / "debian" / "hive-desktop"
    shutil.copytree(FROZEN, tree / "opt" / "hive-desktop", symlinks=True)
    for name in ("hive-desktop", "hive-mcp"):
        place(tree, f"usr/bin/{name}").symlink_to(f"/opt/hive-desktop/{name}")
    for source, target in {
        PACKAGING / "linux" / "hive-desktop.desktop": "usr/share/applications/hive-desktop.desktop",
        PACKAGING / "linux" / "hive-desktop.service": "usr/lib/systemd/user/hive-desktop.service",
        ROOT / "assets" / "icon.svg": "usr/share/icons/hicolor/scalable/apps/hive-desktop.svg",
        ROOT / "LICENSE": "usr/share/doc/hive-desktop/copyright",
    }.items():
        shutil.copyfile(source, place(tree, target))
    with Image.open(ROOT / "assets" / "icon.png") as icon:
        for size in (16, 32, 48, 128, 256):
            target = f"usr/share/icons/hicolor/{size}x{size}/apps/hive-desktop.png"
            icon.resize((size, size), Image.Resampling.LANCZOS).save(place(tree, target))

    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    template = (PACKAGING / "linux" / "control").read_text()
    control = template.format(
        version=__version__,
        architecture=architecture,
        kilobytes=sum(path.lstat().st_size for path in tree.rglob("*")) // 1024,
        libraries=", ".join([*APT_LIBRARIES, linked_libraries(work, tree)]),
    )
    place(tree, "DEBIAN/control").write_text(control)
    package = DIST / f"hive-desktop_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", tree, package], check=True)
    return package


def linked_libraries(work: Path, tree: Path) -> str:
    """The system packages that the bundled binaries link against, with the versions that they need."""
    place(work, "debian/control").write_text("Source: hive-desktop\n")
    place(tree, "DEBIAN/control")
    binaries = [path for path in tree.rglob("*.so*") if not path.is_symlink()]
    private = [f"-l{folder}" for folder in {path.parent for path in binaries}]
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *private, *binaries]
    return subprocess.check_output(command, cwd=work, text=True).strip().removeprefix("shlibs:Depends=")


def macos_image() -> Path:
    tree = fresh_folder(BUILD / "dmg")
    shutil.copytree(DIST / "Hive Desktop.app", tree / "Hive Desktop.app", symlinks=True)
    (tree / "Applications").symlink_to("/Applications")
    image = DIST / f"hive-desktop-{__version__}-{platform.machine()}.dmg"
    subprocess.run(
        ["hdiutil", "create", "-ov", "-volname", "Hive Desktop", "-srcfolder", tree, image], check=True
    )
    return image


def windows_installer() -> Path:
    compiler = shutil.which("iscc") or shutil.which("iscc", path=r"C:\Program Files (x86)\Inno Setup 6")
    if not compiler:
        sys.exit("The installer is built with Inno Setup 6: winget install JRSoftware.InnoSetup")
    subprocess.run(
        [compiler, f"/DVersion={__version__}", PACKAGING / "windows" / "installer.iss"], check=True
    )
    return DIST / f"hive-desktop-{__version__}-setup.exe"


def fresh_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def place(tree: Path, name: str) -> Path:
    (tree / name).parent.mkdir(parents=True, exist_ok=True)
    return tree / name


def main() -> None:
    os.umask(0o022)
    freeze()
    if sys.platform == "linux" and not shutil.which("dpkg-deb"):
        print(FROZEN)
    else:
        print({"darwin": macos_image, "win32": windows_installer}.get(sys.platform, debian_package)())


if __name__ == "__main__":
    main()
