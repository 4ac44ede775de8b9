# shellcheck shell=bash
# Completion for gpu-workbench: its options, presets and session files.

_gpu_workbench() {
    local program=${1/#\~/$HOME} words
    if [[ $2 == -* ]]; then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $3 == --preset ]]; then
        words='quick standard thorough'
    else
        compopt -o filenames -o plusdirs 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -X '!*.gpuwb' -- "$2")
        return 0
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -F _gpu_workbench gpu-workbench
