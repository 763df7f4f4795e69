# shellcheck shell=bash disable=SC2154
_nadir_cli() {
    local word=$2 previous=$3 context="command ${COMP_WORDS[1]}" offered i
    for ((i = 2; i < COMP_CWORD - 1; i++)); do
        [[ ${COMP_WORDS[i]} != '!' ]] || context="module ${COMP_WORDS[i + 1]}"
    done
    if ((COMP_CWORD == 1)); then
        offered=${_nadir_words[commands]}
    elif [[ $word == -* ]]; then
        offered=${_nadir_words[$context]}
    elif [[ $previous == '!' || $context == 'command modules' ]]; then
        offered=${_nadir_words[modules]}
    else
        offered=${_nadir_words[$context $previous]}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}

# With nothing to offer, bash completes file names.
complete -o default -F _nadir_cli nadir-cli
