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
