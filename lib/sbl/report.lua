-- sbl report: a run as one HTML page that needs no other file, and runs no script.
local archive = require("sbl.run.archive")
local collections = require("sbl.collections")
local display = require("sbl.display")
local files = require("sbl.files")
local load_results = require("sbl.analysis.load")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")
local results = require("sbl.results")
local tables = require("sbl.analysis.tables")

local report = {}

local escape = tables.escape_html

local MAX_ROWS = 2000 -- of one table; a browser is slow with many more
local MAX_OPEN_ROWS = 20
local MAX_FOLDER_DEPTH = 4
local IMAGE_TYPES = {svg = "image/svg+xml", png = "image/png"}
local HEAD = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 70rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h3 { margin-bottom: .3rem }
.note, figcaption { color: #555; font-size: .9rem; margin: .3rem 0 }
.finding { border-left: 4px solid #0072b2; background: #f2f7fb; padding: .7rem 1rem; white-space: pre-line }
summary { cursor: pointer; color: #0072b2 }
code { font-size: .85rem }
figure { margin: 1.5rem 0 }
img { max-width: 100% }
.scroll { overflow: auto; max-height: 30rem }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e4e4e4 }
th { position: sticky; top: 0; background: #f0f0f0 }
.number { text-align: right }
.failed { background: #fdeee2 }
pre { background: #f6f6f6; padding: 1rem; overflow: auto; font-size: .85rem }
@media print { .scroll { max-height: none } }
</style>
]]

---@param folder string
---@param inner string
---@param found string[]
---@return string[] names of the files, from the folder down
local function files_under(folder, inner, found)
  local names = native.list_folder(folder .. "/" .. inner)
  table.sort(names)
  for _, name in ipairs(names) do
    local kind = native.file_kind(folder .. "/" .. inner .. name)
    if kind == "file" then found[#found + 1] = inner .. name end
    if kind == "folder" and select(2, inner:gsub("/", "")) < MAX_FOLDER_DEPTH then
      files_under(folder, inner .. name .. "/", found)
    end
  end
  return found
end

---An image in an <img> can run no script, whatever its file holds.
---@param path string
---@param name string
---@return string
local function figure_html(path, name)
  local data = files.read(path):gsub("[^%w=/.,:()-]", function(byte) return ("%%%02X"):format(byte:byte()) end)
  return ('<figure><img alt="%s" src="data:%s,%s"><figcaption>%s</figcaption></figure>')
    :format(escape(name), IMAGE_TYPES[files.extension(name)], data, escape(name))
end

---The time comes early, where a wide table does not hide it.
---@param columns string[]
---@return string[]
local function reading_order(columns)
  local leading, times = {}, {}
  for i, column in ipairs(columns) do
    if column == "status" then leading = table.move(columns, 1, i, 1, {}) end
    if column:find("^seconds") then times[#times + 1] = column end
  end
  return leading[1] and collections.union(leading, times, columns) or columns
end

---@param summary string
---@param html string
---@return string
local function folded(summary, html)
  return ("<details><summary>%s</summary>\n%s</details>"):format(escape(summary), html)
end

---@param title string
---@param rows sbl.Results
---@param note string?
---@return string
local function table_html(title, rows, note)
  local failed = 0
  for _, row in ipairs(rows) do failed = failed + (results.is_ok(row) and 0 or 1) end
  local notes = {#rows == 1 and "1 row" or #rows .. " rows", failed > 0 and failed .. " not ok" or nil}
  notes[#notes + 1] = #rows > MAX_ROWS and ("the first %d are shown"):format(MAX_ROWS) or nil
  notes[#notes + 1] = note
  local shown = results.copy(rows, table.move(rows, 1, math.min(#rows, MAX_ROWS), 1, {}), reading_order(rows.columns))
  local about, html = table.concat(notes, "; ") .. ".", '<div class="scroll">' .. tables.html(shown) .. "</div>"
  return ("<h3>%s</h3>\n%s"):format(escape(title), #rows > MAX_OPEN_ROWS and folded(about, html) or
    ('<p class="note">%s</p>\n%s'):format(escape(about), html))
end

---@param path string
---@param name string
---@return string
local function saved_table_html(path, name)
  local ok, loaded = pcall(load_results, path)
  if ok then return table_html(name, loaded) end
  return ('<h3>%s</h3>\n<p class="note">%s</p>'):format(escape(name), escape(tostring(loaded)))
end

---@param run sbl.Archive
---@return string
local function machine_html(run)
  local facts, rows = provenance.facts(run.provenance), {}
  for i, name in ipairs(collections.sorted_keys(facts)) do
    local is_size = name:find("memory") and math.type(facts[name]) == "integer"
    rows[i] = {setting = name, value = is_size and native.size_text(facts[name]) or display.cell(facts[name])}
  end
  return folded(#rows .. " settings",
    '<div class="scroll">' .. tables.html(results.new(rows, {"setting", "value"})) .. "</div>")
end

---Only the rows that the page shows are compared, since writing a large table out again takes seconds.
---@param text string of a CSV file
---@param shown sbl.Results[]
---@return boolean whether it is one of these tables, saved
local function is_among(text, shown)
  for _, rows in ipairs(shown) do
    local start = tables.csv(rows, MAX_ROWS)
    if text:sub(1, #start) == start then
      local lines, position = 0, text:find("\n", #start + 1, true)
      while position do lines, position = lines + 1, text:find("\n", position + 1, true) end
      if text == start and #rows <= MAX_ROWS or lines > 0 and lines == #rows - MAX_ROWS then return true end
    end
  end
  return false
end

---@param folder string
---@return string path of the page
function report.write(folder)
  folder = files.without_last_slash(folder)
  local run = archive.open(folder)
  local findings, figures, saved, measured, code = {}, {}, {}, {}, {}
  local shown = {} -- so that a table which was also saved appears once
  for i, call in ipairs(run.calls) do
    local rows = call.results()
    local note = call.kind == "bisect" and archive.boundary(call) or not call.result and "unfinished" or nil
    measured[i], shown[i] = table_html(call.name, rows, note), rows
  end
  local is_script = {}
  for _, file in pairs(run.files) do is_script[file.copy or ""] = true end
  for _, name in ipairs(files_under(folder, "", {})) do
    local path, extension = folder .. "/" .. name, files.extension(name)
    if name == "finding.txt" then
      table.insert(findings, '<p class="finding">' .. escape(files.read(path)) .. "</p>")
    elseif IMAGE_TYPES[extension] then
      table.insert(figures, figure_html(path, name))
    elseif extension == "pdf" then
      table.insert(figures, ('<p class="note">%s is a PDF file, which this page cannot show.</p>'):format(escape(name)))
    elseif extension == "csv" and not is_among(files.read(path), shown) then
      table.insert(saved, saved_table_html(path, name))
    elseif is_script[name] or name:find("^script[%d-]*%.lua$") then
      table.insert(code, folded(name, "<pre>" .. escape(files.read(path)) .. "</pre>"))
    end
  end

  local about = run.provenance
  local command = table.concat({tostring(about.name), table.unpack(about.arguments)}, " ")
  local title = escape(tostring(about.name))
  local page = {HEAD .. "<title>" .. title .. "</title>\n</head>\n<body>\n<h1>" .. title .. "</h1>",
    table.concat(findings), ('<p class="note"><code>%s</code><br>%s</p>'):format(escape(command),
      escape(("Started %s, with sbl %s on %s."):format(about.started, about.info.version,
        about.info.gpu or about.info.processor)))}
  for _, section in ipairs({{"Figures", figures}, {"Saved tables", saved}, {"Measurements", measured},
    {"Script", code}, {"Machine", {machine_html(run)}}}) do
    if section[2][1] then page[#page + 1] = "<h2>" .. section[1] .. "</h2>\n" .. table.concat(section[2], "\n") end
  end
  native.write_file(folder .. "/report.html", table.concat(page, "\n") .. "\n</body>\n</html>\n")
  return folder .. "/report.html"
end

return report
