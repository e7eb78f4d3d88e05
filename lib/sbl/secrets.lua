-- Keeps the passwords and tokens in addresses out of all that sbl writes.
local native = require("sbl.native")

local secrets = {}

-- Any other parameter of a query may be a token, whatever it is called.
local HARMLESS = {}
for name in ("dl download file filename format id name path raw ref sha256 v version"):gmatch("%S+") do
  HARMLESS[name] = true
end

---Four digits of a checksum keep two addresses apart, and are too few to find a secret by.
---@param parameter string
---@return string
local function hide_parameter(parameter)
  local name, value = parameter:match("^([^=]*=)(.*)$")
  name, value = name or "", value or parameter
  local is_no_secret = value == "" or value:find("^%*%*%*") or value:find("^%%%l$")
  if is_no_secret or HARMLESS[name:sub(1, -2):lower()] then return parameter end
  return ("%s***%s"):format(name, native.text_checksum(value):sub(1, 4))
end

---@param address string all that follows ://
---@return string? login
---@return string rest
function secrets.split_login(address)
  local login, rest = address:match("^([^/?#]*)@(.*)$")
  if not login and not address:find("^[^/:]*:%d*[/?#]") then -- a password may hold a slash
    login, rest = address:match("^([^/:[]*:[^@]*)@(.*)$")
  end
  return login, rest or address
end

---@param address string
---@return string
local function hide_in_address(address)
  local login, rest = secrets.split_login(address)
  local place, query, punctuation = rest:match("^([^?#]*)(.-)([.,:;)%]}]*)$")
  return "://" .. (login and "***@" or "") .. place .. query:gsub("[^?#&;]+", hide_parameter) .. punctuation
end

---Redacting again changes nothing.
---@param text string plain text, Lua or JSON
---@return string
function secrets.redact(text)
  if not text:find("://", 1, true) then return text end
  return (text:gsub("://([^%s\"'\\<>]+)", hide_in_address))
end

---@param text string
---@return boolean whether redacting has taken something from it
function secrets.were_hidden(text)
  return (text:find("://%*%*%*@") or text:find("://[^%s\"]*[?#&;=]%*%*%*%x%x%x%x")) ~= nil
end

return secrets
