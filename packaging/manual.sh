#!/usr/bin/env bash
# manual.sh GPUWB PAGE writes gpuwb's manual page, with its commands and options taken from --help.
set -euo pipefail

gpuwb=$1
page=$2

# Turns help text into roff: an indented line is a term and its meaning, and any other a paragraph.
to_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g' | awk '
        /^[A-Za-z]+:$/ || /^Exit codes/ || /^ *$/ || /^ +\\-h, *\\-\\-help/ { next }
        /^Usage: / { print ".PP\n\\fB" substr($0, 8) "\\fR"; next }
        /^        / { sub(/^ +/, ""); print "\\&" $0; next }
        /^  / { sub(/^ +/, ""); sub(/(   *|$)/, "\\fR\n\\\\\\&"); print ".TP\n\\fB" $0; next }
        { print ".PP\n\\&" $0 }'
}

commands() {
    local command
    for command in $("$gpuwb" --help | sed -n '/^subcommands:/I,$ s/^  \([a-z][a-z-]*\).*/\1/p'); do
        echo ".SS $command"
        "$gpuwb" "$command" --help | to_roff
    done
}

version=$("$gpuwb" --version)
text=$(commands)
mkdir -p "$(dirname "$page")"
sed -e "s/@VERSION@/${version##* }/" -e '/^@COMMANDS@$/ { r /dev/stdin' -e 'd; }' \
    "$(dirname "$0")/linux/gpuwb.1.in" <<<"$text" >"$page"
