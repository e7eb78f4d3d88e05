-- The LaTeX and Markdown of a typeset table.
local display = require("sbl.display")
local tables = require("sbl.analysis.tables")

local markup = {}

local ENTITIES = {["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;"}
local LATEX = {
  ["\\"] = "\\textbackslash{}", ["~"] = "\\textasciitilde{}", ["^"] = "\\textasciicircum{}",
  ["<"] = "\\textless{}", [">"] = "\\textgreater{}", ["|"] = "\\textbar{}", ["`"] = "\\textasciigrave{}",
  ["'"] = "\\textquotesingle{}", ['"'] = '\\texttt{"}', ["["] = "{[}", ["]"] = "{]}", ["*"] = "{*}",
  ["#"] = "\\#", ["$"] = "\\$", ["%"] = "\\%", ["&"] = "\\&", ["_"] = "\\_", ["{"] = "\\{", ["}"] = "\\}",
}

local STYLES = {
  md = {
    text = function(text) return (text:gsub("[\\`*_{}%[%]|~$!#]", "\\%0"):gsub("[<>&]", ENTITIES)) end,
    number = function(text, is_bold) return is_bold and "**" .. text .. "**" or text end,
  },
  tex = {
    text = function(text)
      return (text:gsub("%p", LATEX):gsub("%-%-+", function(run) return (run:gsub("%-", "-{}")) end)
        :gsub("µ", "$\\mu$"))
    end,
    number = function(text, is_bold)
      local digits, exponent = text:match("^(.-)e(.*)$")
      local formula = digits and ("%s \\times 10^{%d}"):format(digits, tonumber(exponent)) or text:match("^%-%d.*")
      if formula then return (is_bold and "{\\boldmath$%s$}" or "$%s$"):format(formula) end
      return is_bold and ("{\\fontseries{b}\\selectfont %s}"):format(text) or text -- b is no wider than plain type
    end,
  },
}

---An interval has a column of its own, so that the values' digits still line up.
---@param columns sbl.TypesetColumn[]
---@param style table
---@param interval_title string
---@return string[][] lines the header and then the rows, with each column padded to one width
---@return string[] alignments "l", "r", or "i" for an interval
local function lines_of(columns, style, interval_title)
  local lines, alignments = {{}}, {}
  local function add(texts, alignment)
    local widest = tables.widest(texts)
    alignments[#alignments + 1] = alignment
    for line, text in ipairs(texts) do
      local padding = (" "):rep(widest - tables.width(text))
      lines[line] = lines[line] or {}
      table.insert(lines[line], alignment == "r" and padding .. text or text .. padding)
    end
  end
  for _, column in ipairs(columns) do
    local texts, intervals, has_interval = {style.text(display.printable(column.title))}, {interval_title}, false
    for i, cell in ipairs(column.cells) do
      texts[i + 1] = cell.is_number and style.number(cell.text, cell.is_bold) or style.text(cell.text)
      intervals[i + 1] = cell.lo and ("[%s, %s]"):format(style.number(cell.lo), style.number(cell.hi)) or ""
      has_interval = has_interval or cell.lo ~= nil
    end
    add(texts, column.is_numeric and "r" or "l")
    if has_interval then add(intervals, "i") end
  end
  return lines, alignments
end

---@param columns sbl.TypesetColumn[]
---@return string
function markup.md(columns)
  local lines, alignments = lines_of(columns, STYLES.md, "interval")
  local rule, texts = {}, {}
  for i, cell in ipairs(lines[1]) do
    rule[i] = ("-"):rep(math.max(tables.width(cell) - 1, 2)) .. (alignments[i] == "r" and ":" or "-")
  end
  table.insert(lines, 2, rule)
  for line, cells in ipairs(lines) do texts[line] = "| " .. table.concat(cells, " | ") .. " |\n" end
  return table.concat(texts)
end

---A tabular that needs no package, unless it has booktabs' rules.
---@param columns sbl.TypesetColumn[]
---@param booktabs boolean?
---@return string
function markup.tex(columns, booktabs)
  local lines, alignments = lines_of(columns, STYLES.tex, "")
  local rules, texts = booktabs and {"toprule", "midrule", "bottomrule"} or {"hline", "hline", "hline"}, {}
  for line, cells in ipairs(lines) do texts[line] = table.concat(cells, " & ") .. " \\\\\n" end
  return ("\\begin{tabular}{%s}\n\\%s\n%s\\%s\n%s\\%s\n\\end{tabular}\n"):format(
    table.concat(alignments):gsub("i", "@{\\ }l"), rules[1], texts[1], rules[2], table.concat(texts, "", 2), rules[3])
end

return markup
