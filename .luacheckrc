std = "lua54"
max_line_length = 120
read_globals = {"sbl", "help"}
files["lib/sbl/init.lua"] = {globals = {"sbl", "help"}}
files["lib/api"] = {globals = {"sbl", "help"}, unused = false, unused_args = false}
files["lib/meta"] = {unused_args = false}
files["tests/spec"] = {std = "+busted"}
