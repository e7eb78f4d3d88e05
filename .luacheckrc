std = "lua54"
max_line_length = 120
read_globals = {"sbl"}
files["lib/sbl/init.lua"] = {globals = {"sbl"}}
files["lib/meta"] = {unused_args = false}
files["tests/spec"] = {std = "+busted"}
