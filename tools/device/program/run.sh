#!/bin/sh
# Builds the checks with nvcc and runs them. The exit status is 1 if any fails.
#
#   sh run.sh [--host] [--name TEXT] [GROUP...]
#
# --host runs on the processor whatever can run there. --name keeps the checks with TEXT in their
# name. ARCH (such as sm_90) and NVCC_FLAGS change the build.
set -eu
cd "$(dirname "$0")"

if ! command -v nvcc >/dev/null; then
  echo "run.sh needs nvcc on the PATH." >&2
  exit 2
fi

if [ -z "${ARCH:-}" ]; then
  capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -n 1)
  case $capability in
    [0-9].[0-9]) ARCH=sm_$(echo "$capability" | tr -d .) ;;
    # Blackwell has its conversion instructions only in the `a` and `f` targets.
    [0-9][0-9].[0-9]) ARCH=sm_$(echo "$capability" | tr -d .)a ;;
    *) ARCH=sm_75 ;;
  esac
fi
flags="-std=c++17 -I. -Isrc -Werror all-warnings -gencode arch=compute_${ARCH#sm_},code=$ARCH"
flags="$flags ${NVCC_FLAGS:-}"

inputs=$({ echo "$flags"; nvcc --version; cat src/* cuda/* software/*; } | cksum)
if [ "$inputs" != "$(cat objects/inputs 2>/dev/null)" ]; then
  echo "Building for $ARCH."
  rm -rf objects
  mkdir objects
  (cd src && printf '%s\0' *.cu) |
    xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I{} nvcc $flags -c src/{} -o objects/{}.o || exit 1
  nvcc $flags objects/*.o -o objects/checks
  echo "$inputs" >objects/inputs
fi

rm -f objects/pytorch.txt
if objects/checks --will-time "$@" && command -v python3 >/dev/null; then
  python3 pytorch.py >objects/pytorch.txt || echo "Going on without PyTorch."
fi
exec objects/checks "$@"
