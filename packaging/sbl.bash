# shellcheck shell=bash
# Completion for bash. It asks sbl for its options and recipes, and never runs a script.
_sbl() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} first='' choices='' i recipes
  recipes=$("$1" recipes 2>/dev/null | cut -d' ' -f1)
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      -e | --device | --threads | --huge-pages | --seed | --memory-limit | --out | --shard | = | :) ((i++)) ;;
      -*) ;;
      *) first=${COMP_WORDS[i]} && break ;;
    esac
  done
  case $first:$previous:$word in
    :--device:*) choices='auto cpu cuda' ;;
    :--huge-pages:*) choices='on off' ;;
    :--shard:*) choices='mpi slurm:' ;;
    :--out:* | :-e:* | :--threads:* | :--seed:* | :--memory-limit:*) ;;
    :*:-*) choices=$("$1" --help | grep -o -- '--[a-z][a-z-]*') ;;
    :*) choices="$recipes recipes new info report diff merge help" ;;
    new:new:*) choices=$recipes ;;
    *:-*) grep -qxF -- "$first" <<<"$recipes" && choices=$("$1" "$first" --help | grep -o -- '--[a-z][a-z-]*') ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
  [ -n "$first" ] || [[ $previous = -* ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -X '!*.lua' -- "$word")
}
complete -o default -F _sbl sbl
