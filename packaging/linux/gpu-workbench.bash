# shellcheck shell=bash
complete -o plusdirs -f -X '!*.gpuwb' gpu-workbench
