"""What the tray and window need from a Linux distribution. packaging/bootstrap.py reads this too."""

GTK_BINDINGS = "PyGObject<3.51"

APT_LIBRARIES = ("gir1.2-gtk-3.0", "gir1.2-ayatanaappindicator3-0.1", "gir1.2-webkit2-4.1")
APT_TO_BUILD_BINDINGS = ("gcc", "pkg-config", "python3-dev", "libcairo2-dev", "libgirepository1.0-dev")

INSTALL_COMMANDS = {
    "apt-get": f"sudo apt-get install -y {' '.join(APT_LIBRARIES + APT_TO_BUILD_BINDINGS)}",
    "dnf": (
        "sudo dnf install -y gtk3 libayatana-appindicator-gtk3 webkit2gtk4.1"
        " gcc pkgconf python3-devel cairo-gobject-devel gobject-introspection-devel"
    ),
    "pacman": (
        "sudo pacman -S --needed gtk3 libayatana-appindicator webkit2gtk-4.1"
        " gcc pkgconf cairo gobject-introspection"
    ),
}
