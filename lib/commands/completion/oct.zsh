#compdef COMMANDS
# Completion for oct. In ~/.zshrc, after compinit: eval "$(oct completion zsh)"
_oct() {
  local -a answer names
  answer=("${(@f)$(command oct completion --line -- "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}" 2> /dev/null)}")
  compset -P 1 '--*='
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    words)
      # _describe takes NAME:SUMMARY, with a backslash before any colon or backslash in the name.
      names=("${(@)${(@)${(@)${(@)answer[2,-1]//\\/\\\\}//:/\\:}%$'\t'}/$'\t'/:}")
      _describe oct names
      ;;
  esac
}
if [[ $funcstack[1] == _oct ]]; then _oct "$@"; else compdef _oct COMMANDS; fi
