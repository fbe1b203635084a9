# shellcheck shell=bash
# Read by every Bash in a sandbox. `display FILE...` shows files in the notebook.
display() {
    local file problem
    for file in "$@"; do
        [[ $file == /* ]] || file=$PWD/$file
        printf 'file %s\0' "$file" >&"$BANCADA_FD"
        read -r problem <&"$BANCADA_FD"
        if [[ -n $problem ]]; then
            echo "display: $problem" >&2
            return 1
        fi
    done
}

command_not_found_handle() {
    local hint="%conda install NAME adds programs"
    [[ $1 =~ ^(cc|gcc|[cg]\+\+)$ ]] && hint="%install compiler adds it"
    echo "$1: command not found ($hint)" >&2
    return 127
}
