# Completion for wavelens-cli, which names the candidates itself. Where it has none, bash offers files.
_wavelens_cli() {
    local line=${COMP_LINE:0:COMP_POINT}
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete -- "$line" 2>/dev/null)
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace
    # Bash replaces only what follows the last : or =.
    local word=${line##*[[:space:]]}
    COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
}
complete -o default -F _wavelens_cli wavelens-cli
