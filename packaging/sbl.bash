# shellcheck shell=bash
# Completion for bash. It asks sbl for its options and recipes, and never runs a script.
_sbl() {
  local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]#=} option='' first='' choices='' i recipes
  recipes=$("$program" recipes 2>/dev/null | cut -d' ' -f1)
  for ((i = 1; i < COMP_CWORD; i++)); do # `option` is the one that still needs its value
    case $option,${COMP_WORDS[i]} in
      *,=) ;;
      *,:) option=: ;;
      ?*,*) option='' ;;
      ,-e | ,--device | ,--threads | ,--huge-pages | ,--seed | ,--memory-limit | ,--out | ,--shard) option=${COMP_WORDS[i]} ;;
      ,-*) ;;
      *) first=${COMP_WORDS[i]} && break ;;
    esac
  done
  case $first,$option,$word in
    ,--device,*) choices='auto cpu cuda emulator' ;;
    ,--huge-pages,*) choices='on off' ;;
    ,--shard,*) choices='mpi slurm:' && compopt -o nospace 2>/dev/null ;;
    ,,-*) choices=$("$program" --help | grep -o -- '--[a-z][a-z-]*') ;;
    ,,*) choices="$recipes recipes new info report diff rerun merge help" ;;
    new,*) [ "${COMP_WORDS[COMP_CWORD - 1]}" != new ] || choices=$recipes ;;
    *,,-*) grep -qxF -- "$first" <<<"$recipes" && choices=$("$program" "$first" --help | grep -o -- '--[a-z][a-z-]*') ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$choices" -- "$word" | sort -u
    [ -n "$first$option" ] || compgen -f -X '!*.lua' -- "$word"
  )
}
complete -o default -o filenames -F _sbl sbl
