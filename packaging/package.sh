#!/usr/bin/env bash
# package.sh BUILD OUT makes the two .deb files and the portable archive from a finished build.
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$1")
mkdir -p "$2"
out=$(readlink -f "$2")
version=$("$build/bin/gpuwb" --version)
version=${version##* }
maintainer="${DEBFULLNAME:-GPU Workbench project} <${DEBEMAIL:-nobody@gpuwb.invalid}>"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# install_into PREFIX COMPONENT...
install_into() {
    local component
    for component in "${@:2}"; do
        cmake --install "$build" --prefix "$1" --component "$component" --strip >/dev/null
    done
}

# make_deb PACKAGE COMPONENT...
make_deb() {
    local package=$1 root=debian/$1 binaries
    local docs=$root/usr/share/doc/$package
    install_into "$work/$root/usr" "${@:2}"
    install -D -m 644 "$here/copyright" "$docs/copyright"
    gzip -9n <debian/changelog >"$docs/changelog.gz"
    gzip -9n "$root"/usr/share/man/man1/*
    if [[ -f $root/usr/lib/gpuwb/gpuwb-cuda.so ]]; then
        install -D -m 644 "$here/debian/lintian-overrides" "$root/usr/share/lintian/overrides/$package"
    fi

    # The CUDA plugin is left out, so that nothing depends on NVIDIA's libraries. Without them it does not load.
    mapfile -t binaries < <(find "$root" -type f \( -path '*/usr/bin/*' -o -name '*.so' \) ! -name gpuwb-cuda.so)
    mkdir "$root/DEBIAN"
    dpkg-shlibdeps --warnings=0 "-T$root.substvars" "${binaries[@]}"
    dpkg-gencontrol "-p$package" "-P$root" "-T$root.substvars"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$root" "$out" >/dev/null
}

make_archive() {
    local name
    name=gpu-workbench-$version-linux-$(uname -m)
    install_into "$work/$name" headless window licences bundle
    tar --owner=0 --group=0 --sort=name -czf "$out/$name.tar.gz" "$name"
}

mkdir debian
{
    echo "Maintainer: $maintainer"
    cat "$here/debian/control"
} >debian/control
cat >debian/changelog <<END
gpu-workbench ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -R -u -r "$build/bin/gpuwb")
END

make_archive
if command -v dpkg-gencontrol >/dev/null; then
    make_deb gpuwb headless licences
    make_deb gpu-workbench window
else
    echo "dpkg-dev is missing, so no .deb file is made" >&2
fi
find "$out" -maxdepth 1 -type f -name "*$version*" | sort
