#!/bin/sh
# Cross-compiles the SIMD kernels for 64-bit Arm (NEON) and tests them under qemu-user.
# Needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user; exits with 77, which
# means skipped, without them.
set -eu
cd "$(dirname "$0")/../.."

for tool in aarch64-linux-gnu-gcc qemu-aarch64; do
    if ! command -v "$tool" >/dev/null; then
        echo "skipped: $tool is not installed"
        exit 77
    fi
done

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

aarch64-linux-gnu-gcc -std=c17 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -ffp-contract=off \
    -DLEHR_TARGET=baseline -DLEHR_VECTOR_BYTES=16 -Iinclude -Isrc -Itests/models/spins \
    -static -ffunction-sections -Wl,--gc-sections -o "$folder/kernels" \
    tests/cross/kernels.c tests/models/spins/instances.c tests/models/spins/reference.c \
    src/support/maths.c src/support/memory.c src/support/random.c src/models/spins/graph.c \
    src/models/spins/lanes*.c src/models/spins/rows*.c -lm
qemu-aarch64 "$folder/kernels"
