# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that ./run and ./check need, and how they get them.

build_packages=(
    build-essential meson ninja-build pkg-config gettext python3 ca-certificates
    libglib2.0-dev libjson-glib-dev libtiff-dev libgeotiff-dev libproj-dev libdeflate-dev
    libgdal-dev libzstd-dev libarchive-dev liblapacke-dev libopenblas-dev libopenmpi-dev openmpi-bin
    libpango1.0-dev fonts-liberation libgtk-4-dev libadwaita-1-dev libepoxy-dev libxml2-utils
    libgl1 libgl1-mesa-dri libglx-mesa0 libegl1 libgles2 adwaita-icon-theme librsvg2-common
)
# Debian's variants of libcurl's headers exclude each other, and any of them will do.
pkg-config --exists libcurl 2>/dev/null || build_packages+=(libcurl4-gnutls-dev)

test_packages=(
    git time clang-format clang-tidy shellcheck appstream desktop-file-utils man-db locales
    python3-venv python3-pytest python3-pytest-xdist python3-numpy python3-pil
    poppler-utils gdal-bin python3-gdal python3-scipy python3-pywt python3-skimage python3-spectral
    xvfb xauth xdotool openbox dbus-x11 fonts-cantarell xclip
    at-spi2-core python3-dbus python3-gi gir1.2-gtk-4.0
)

# Fails unless the distribution offers each of these, so that nothing is installed in vain.
least_versions=(meson=1.0 libgtk-4-dev=4.8 libadwaita-1-dev=1.2 libgdal-dev=3.6 libtiff-dev=4.5)

check_versions() {
    local least offered status=0
    for least in "${least_versions[@]}"; do
        offered=$(LC_ALL=C apt-cache policy "${least%=*}" | sed -n 's/^ *Candidate: //p')
        dpkg --compare-versions "${offered:-0}" ge "${least#*=}" 2>/dev/null && continue
        echo "Nadir needs ${least%=*} ${least#*=} or later; this system offers ${offered:-none}." >&2
        status=1
    done
    return $status
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Nadir needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local installed name missing=() as_root=()
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
    for name; do
        grep -qxF "installed $name" <<<"$installed" || missing+=("$name")
    done
    ((${#missing[@]} > 0)) || return 0

    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=120 -o Acquire::Retries=3)
    # One unreachable source fails the update, though the others may hold all that is needed.
    "${apt[@]}" update >&2 || true
    check_versions || return
    echo "Installing ${missing[*]}" >&2
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}
