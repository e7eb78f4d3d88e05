#compdef sbl
# Completion for zsh. It asks sbl for its options and recipes, and never runs a script.
local program=${~words[1]} first i
local -a recipes=(${${(f)"$($program recipes 2>/dev/null)"}%% *})
for ((i = 2; i < CURRENT; i++)); do
  case $words[i] in
    -e | --device | --threads | --huge-pages | --seed | --memory-limit | --out | --shard) ((i++)) ;;
    -*) ;;
    *) first=$words[i] && break ;;
  esac
done
case $first,$words[CURRENT-1],$PREFIX in
  ,--device,*) compadd auto cpu cuda emulator ;;
  ,--huge-pages,*) compadd on off ;;
  new,new,*) compadd $recipes ;;
  *,*,-*) [[ -z $first ]] || (($recipes[(Ie)$first])) && compadd -- $($program $first --help | grep -o -- '--[a-z][a-z-]*') ;;
  *) [[ -n $first ]] || ((i > CURRENT)) || compadd $recipes recipes new info report diff rerun merge help; _files ;;
esac
