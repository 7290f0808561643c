#!/bin/bash
# Bash completion for h5-report. Views, options and values all come from the program itself.

# A wrong keyword is answered with the right ones. Metrics depend on the profile, which is the
# last word on the line that names a file.
_h5_report_choices() {
    local view=$1 option=$2 word profile=.
    for word in "${COMP_WORDS[@]:1}"; do
        [[ -f $word || -f $word/profile.h5 ]] && profile=$word
    done
    "${COMP_WORDS[0]}" "$view" "$option" '?' -- "$profile" 2>&1 >/dev/null |
        sed -n 's/.*The choices are //p' | tr -d , | tr ' ' '\n' | grep -x '[[:alnum:]_:.-]*'
}

_h5_report() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} view=summary views words=
    # Bash splits --sort=time into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    views=$("$program" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$views"; then
        view=${COMP_WORDS[1]}
    fi

    if [[ $previous == --format || $previous == --sort || $previous == --metric ]]; then
        words=$(_h5_report_choices "$view" "$previous")
    elif [[ $word == -* ]]; then
        words=$("$program" "$view" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        words=$views
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        compopt -o plusdirs 2>/dev/null
    fi
    return 0
}

complete -o default -F _h5_report h5-report
