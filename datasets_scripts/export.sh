#!/bin/sh
# Export the condition splits of a built-in lexicon and, given a Hub repository, publish them there (private).
# Usage: datasets_scripts/export.sh DIR [REPO [OPTIONS of lshape push]]
# LEXICON chooses the lexicon (default: spanish).
set -eu

out=${1:?usage: export.sh DIR [REPO [OPTIONS of lshape push]]}
shift
lshape data export --out "$out" --lexicon "${LEXICON:-spanish}"
if [ $# -gt 0 ] && ! lshape push "$out" "$@"; then
    echo "The export is saved. To push it without exporting again: lshape push '$out' $*" >&2
    exit 2
fi
