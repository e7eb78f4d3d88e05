#compdef sbl
# Completion for zsh. It asks sbl for its options and recipes, and never runs a script.
local -a recipes=(${${(f)"$($words[1] recipes 2>/dev/null)"}%% *})
local -a named=(${${words[2,CURRENT-1]}:*recipes})
case $words[CURRENT-1]:$PREFIX in
  --device:*) compadd auto cpu cuda ;;
  --huge-pages:*) compadd on off ;;
  *:-*) compadd -- ${(f)"$($words[1] $named[1] --help | grep -o -- '--[a-z][a-z-]*')"} ;;
  *) (( $#named )) || compadd $recipes recipes new info report diff merge help; _files ;;
esac
