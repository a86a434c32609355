#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of PACKAGES in FOLDER, leaving the system's own packages alone, and
# describes them to Meson in FOLDER/cross.ini. Usage: aarch64.sh FOLDER PACKAGES...
set -euo pipefail
sysroot=$1
shift
apt=$sysroot/apt
libraries=$sysroot/usr/lib/aarch64-linux-gnu

mkdir -p "$apt"/{lists,archives}/partial
touch "$apt/status"
private=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt")
apt-get "${private[@]}" update
apt-get "${private[@]}" install -y --download-only --no-install-recommends "$@"
for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$sysroot"
done
# Absolute links would lead out of the folder.
find "$libraries" -lname '/*' | while read -r link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
done

cat >"$sysroot/cross.ini" <<END
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$sysroot']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkgconf'
exe_wrapper = ['qemu-aarch64', '-L', '$sysroot']

[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$libraries/pkgconfig'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
