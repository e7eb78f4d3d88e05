-- Named inputs: each is downloaded once, into the cache, whole or not at all.
local cache = require("sbl.cache")
local check = require("sbl.check")
local files = require("sbl.files")
local host = require("sbl.host")
local native = require("sbl.native")
local processes = require("sbl.processes")
local secrets = require("sbl.secrets")

local download = {}

local PACKED = {gz = true, bz2 = true, xz = true, zst = true, zip = true}

---@param setting string
---@param usual string
---@param file string
---@return string url
local function under(setting, usual, file)
  local base, query = (cache.setting(setting) or usual):match("^([^?]-)/*(%f[?%z].*)$")
  return ("%s/%s%s"):format(base, file, query)
end

---@param name string
---@return string? url nil unless it is a named input
local function address_of(name)
  local scheme, rest = name:match("^(%a+):(.*)$")
  scheme = scheme and scheme:lower()
  if scheme == "http" or scheme == "https" then
    if secrets.split_login(rest:sub(3)) then
      check.fail("other users can see a password on a command line, so an address cannot hold one; put it in ~/.netrc")
    end
    return name
  elseif scheme == "suitesparse" then
    if not rest:find("^[%w_-]+/[%w_-][%w_.+-]*$") then
      check.fail("%s should be suitesparse:GROUP/NAME, as in suitesparse:HB/bcsstk13", name)
    end
    return under("SBL_SUITESPARSE_URL", "https://sparse.tamu.edu/MM", rest .. ".tar.gz")
  elseif scheme == "snap" then
    if not rest:find("^[%w_-][%w_./-]*$") or rest:find("..", 1, true) then
      check.fail("%s should be snap:NAME, as in snap:wiki-Vote", name)
    end
    local has_ending = rest:find("%.gz$") or rest:find("%.zip$") or rest:find("%.bz2$")
    if rest:lower() == "com-livejournal" then rest = "com-lj" end
    if rest:lower():find("^soc%-sign%-bitcoin%-?%a+$") then
      rest, has_ending = rest:lower():gsub("bitcoin%-", "bitcoin") .. ".csv.gz", 1
    end
    local file = has_ending and rest or rest:find("^com%-") and
      ("bigdata/communities/%s.ungraph.txt.gz"):format(rest:lower()) or rest .. ".txt.gz"
    return under("SBL_SNAP_URL", "https://snap.stanford.edu/data", file)
  end
end

---@param path string
---@param sha256 string
---@param name string for the message
---@param advice string
local function check_sum(path, sha256, name, advice)
  local status, messages, output = processes.run({"sha256sum", "--", path})
  if status ~= 0 then native.raise("io", "sha256sum failed: " .. messages) end
  local found = output:match("%x+")
  if found ~= sha256 then
    native.raise("input", ("%s has the SHA-256 %s, not %s%s"):format(name, found, sha256, advice))
  end
end

---@param path string
---@param name string
---@param extension string
---@return boolean is_whole whether unpacking it has shown that
local function check_content(path, name, extension)
  local is_read, head, is_packed = pcall(native.read_through, path)
  local cause = is_read and native.not_plain_text(head) or tostring(head):match("the file is damaged.*%)")
  if not is_read and native.error_kind(head) ~= "input" then error(head, 0) end
  if cause and (cause:find("web page") or cause:find("empty") or cause:find("damaged") or cause:find("LFS")) then
    native.raise("input", ("%s: %s"):format(name, cause))
  end
  if is_read and not is_packed and PACKED[extension] then
    native.raise("input", ("%s: the server sent no compressed file, but %q"):format(name,
      head:match("^[%g ]*"):sub(1, 60)))
  end
  return is_read and is_packed
end

---Without one of these, the end of a file looks the same as a lost connection.
---@param headers string of each response, the last being the file's
---@return boolean
local function marks_its_end(headers)
  local last = ("\n" .. headers:lower()):match("^.*\n(http/%d.*)$") or ""
  return (last:find("^http/[23]") or last:find("\ncontent%-length:") or
    last:find("\ntransfer%-encoding:[^\n]*chunked")) ~= nil
end

---Messages give the name, since a mirror's address may be a secret in any part.
---@param name string
---@param url string
---@param path string
---@param sha256 string?
local function transfer(name, url, path, sha256)
  local draft <close>, part = native.draft_file(path)
  local shows = not host.quiet and native.stderr_is_terminal()
  files.note("downloading %s", name)
  local status, messages, headers = processes.run({"curl", "--fail", "--location", "--globoff", "--netrc-optional",
    "--proto", "=http,https", "--connect-timeout", "30", "--speed-time", "120", "--show-error", "--dump-header", "-",
    shows and "--progress-bar" or "--silent", "--output", part, "--config", "-"},
    ('url = "%s"\n'):format((url:gsub('[\\"%c]', function(c) return ("%%%02X"):format(c:byte()) end))),
    {shows_messages = shows})
  if status == nil then native.raise("io", ("fetching %s needs curl: %s"):format(name, messages)) end
  if status ~= 0 then
    local advice = name:lower():find("^snap:") and messages:find("404") and
      "; some sets' files are not named as their pages are, so give the file's path under data/, as in " ..
      "snap:soc-sign-bitcoinotc.csv.gz" or ""
    native.raise("io", ("cannot fetch %s: %s%s"):format(name,
      secrets.redact(messages:match("%S.*%S") or "curl failed"), advice))
  end
  if sha256 then check_sum(part, sha256, name, "") end
  if not (check_content(part, name, files.extension(path)) or sha256 or marks_its_end(headers)) then
    native.raise("io", ("%s: the server gave no length, so the file may be cut short; add #sha256=SUM to the name")
      :format(name))
  end
  native.keep_draft(draft)
end

local verified = {} ---@type table<string, boolean>

---@param name string
---@param options sbl.FetchOptions?
---@return string path
function download.fetch(name, options)
  check.options(options, "sbl.fetch", {"sha256"})
  local plain, own_sum = check.type(name, "the name", "string"):match("^(.*)#sha256=(.*)$")
  local url, sha256 = address_of(plain or name), check.optional(options and options.sha256 or own_sum, "sha256",
    "string")
  if own_sum and own_sum:lower() ~= sha256:lower() then check.fail("the name and the options give two checksums") end
  if sha256 and not (#sha256 == 64 and sha256:find("^%x+$")) then
    check.fail("a SHA-256 has 64 hexadecimal digits, and %q does not", sha256)
  end
  if not url and not sha256 then return name end
  sha256 = sha256 and sha256:lower()
  local path = plain or name
  if url then
    local scheme, address = url:match("^(.-:/*)(.*)$")
    local public = scheme .. select(2, secrets.split_login(address)) -- a checksum would let a password be guessed
    local file = public:match("^[^?#]*"):match("[^/]*$"):gsub("[^%w_.+-]", "_"):gsub("^%.*", ""):sub(-200)
    path = ("%s/%s"):format(cache.folder("inputs/" .. native.text_checksum(public)), file ~= "" and file or "data")
  end
  local _ <close> = host.is_worker and require("sbl.run.isolation").pause() or nil
  native.untimed_call(function()
    if url and not native.file_kind(path) then return transfer(secrets.redact(plain or name), url, path, sha256) end
    if sha256 and not verified[path .. sha256] then
      check_sum(path, sha256, path, url and "; delete it to fetch it again" or "")
    end
  end)
  verified[path .. (sha256 or "")] = true
  return path
end

return download
