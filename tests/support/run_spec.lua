-- Runs busted inside sbl. Debian's own `busted` command would start Lua 5.1.
require("busted.runner")({standalone = false})
