-- Tables in LaTeX, with booktabs' rules, as longtables so that they may cross pages.

local grid = require "plateau.report.documents.grid"
local list = require "plateau.base.list"

-- The characters that TeX would obey, join or refuse.
local SPELLINGS = {
  ["\\"] = "\\textbackslash{}",
  ["^"] = "\\textasciicircum{}",
  ["~"] = "\\textasciitilde{}",
  ["<"] = "\\textless{}",
  [">"] = "\\textgreater{}",
  ["|"] = "\\textbar{}",
  ["`"] = "\\textasciigrave{}",
  ["'"] = "\\textquotesingle{}",
  ['"'] = "\\textquotedbl{}",
  ["["] = "{[}", -- at the start of a row, it and the star would belong to the end of the last
  ["]"] = "{]}",
  ["*"] = "{*}",
  ["–"] = "\\textendash{}",
  ["—"] = "\\textemdash{}",
  ["−"] = "$-$",
}
for special in ("#$%&_{}"):gmatch "." do
  SPELLINGS[special] = "\\" .. special
end
local SYMBOLS = "≤leq ≥geq ≠neq ≈approx →rightarrow ∞infty αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota "
  .. "κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΣSigma ΩOmega"
for symbol, name in SYMBOLS:gmatch "([\x80-\xFF]+)(%a+)" do
  SPELLINGS[symbol] = "$\\" .. name .. "$"
end
for digit, raised in ipairs { "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" } do
  SPELLINGS[raised] = ("\\textsuperscript{%d}"):format(digit)
end

local LAST_LATIN = 0x17F
local QUOTES = list.positions { "‘", "’", "“", "”", "…" }

local PREAMBLE = [[
\documentclass[10pt]{article}
\usepackage[a4paper,margin=1in%s]{geometry}
\usepackage{array,booktabs,longtable,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\else\usepackage{fontspec}\fi
\begin{document}
]]

---@param content string
---@return string
local function escaped(content)
  return (content:gsub(utf8.charpattern, SPELLINGS):gsub("([-,])([-,])", "%1{}%2{}"))
end

---@param cell plateau.GridCell
---@param line plateau.GridLine
---@return string
local function spelled(cell, line)
  local content = escaped(cell.text):gsub("%% CI%)", "%%~CI)")
  if line.kind == "row" and cell.side == "right" then
    content = (" " .. content):gsub("([ (])%-(%d)", "%1$-$%2"):sub(2)
  end
  content = ("\\quad{}"):rep(cell.indent) .. (line.kind == "row" and content or "\\textbf{" .. content .. "}")
  if line.kind == "heading" then
    return ("\\multicolumn{%d}{p{\\dimexpr\\linewidth-2\\tabcolsep}}{%s}"):format(cell.span, content)
  end
  return cell.side == "center" and ("\\multicolumn{%d}{c}{%s}"):format(cell.span, content) or content
end

---@param line plateau.GridLine
---@return string
local function row(line)
  local cells, rules, j = {}, {}, 1
  for k, cell in ipairs(line.cells) do
    cells[k] = spelled(cell, line)
    rules[#rules + 1] = cell.underlined and ("\\cmidrule(lr){%d-%d}"):format(j, j + cell.span - 1) or nil
    j = j + cell.span
  end
  local above = line.kind ~= "header" and line.rule_above and "\\midrule\n" or ""
  return above
    .. table.concat(cells, " & ")
    .. (line.kind == "heading" and " \\tabularnewline*" or " \\tabularnewline")
    .. table.concat(rules)
end

---@param made plateau.Grid
---@param room number characters across the page
---@param numbered boolean
---@return string
local function longtable(made, room, numbered)
  local shares, scale = grid.fitted(made, room)
  local columns = list.map(shares, function(share, j)
    local ragged = made.sides[j] == "left" and "right" or "left"
    return (">{\\ragged%s{}}p{\\dimexpr%.4f\\linewidth-2\\tabcolsep}"):format(ragged, share - 0.00005)
  end)
  local head, body = { "\\toprule" }, {}
  for _, line in ipairs(made.lines) do
    table.insert(line.kind == "header" and head or body, row(line))
  end
  local header = table.concat(head, "\n") .. "\n\\midrule"
  local size = math.max(4, 9 * scale)
  return table.concat({
    ("\\begingroup\\fontsize{%.1f}{%.1f}\\selectfont"):format(size, 1.3 * size),
    ("\\setlength{\\tabcolsep}{%.1fpt}\\setlength{\\LTcapwidth}{\\linewidth}\\setlength{\\LTpost}{4pt}"):format(
      size / 2
    ),
    "\\begin{longtable}{" .. table.concat(columns, "\n  ") .. "}",
    (made.title and (numbered and "\\caption{%s} \\\\\n" or "\\caption*{\\textbf{%s}} \\\\\n"):format(
      escaped(made.title)
    ) or "") .. header,
    (#made.lines > grid.UNBROKEN and "\\endfirsthead\n" .. header .. "\n\\endhead\n" or "") .. table.concat(body, "\n"),
    "\\bottomrule",
    "\\end{longtable}\\endgroup",
  }, "\n")
end

---@param source string
---@return string? note
local function foreign_letters(source)
  for character in source:gmatch "[\xC2-\xF4][\x80-\xBF]*" do
    if utf8.codepoint(character) > LAST_LATIN and not QUOTES[character] then
      return ("pdflatex lacks %s: compile with lualatex or xelatex, and a font that has it."):format(character)
    end
  end
end

---@param grids plateau.Grid[]
---@param settings { tableonly: boolean? }
---@return string
---@return string? note
return function(grids, settings)
  local turned, blocks = not settings.tableonly and grid.any_wide(grids), {}
  for _, made in ipairs(grids) do
    local title = made.title and "\\noindent\\textbf{" .. escaped(made.title) .. "}" or ""
    local notes = table.concat(list.map(made.notes, escaped), "\n\n")
    local whole = ("%s\n\n\\smallskip\n\n{\\footnotesize\\raggedright{}\n%s\\par}"):format(
      made.lines[1] and longtable(made, turned and grid.TURNED or grid.UPRIGHT, settings.tableonly) or title,
      notes
    )
    local is_short = made.lines[1] and #made.lines <= grid.UNBROKEN
    blocks[#blocks + 1] = is_short and ("\\noindent\\begin{minipage}{\\linewidth}\n%s\n\\end{minipage}"):format(whole)
      or whole
    blocks[#blocks + 1] = "\\bigskip"
  end
  local body = table.concat(blocks, "\n\n") .. "\n"
  local source = settings.tableonly and "% Needs \\usepackage{array,booktabs,longtable}\n" .. body
    or PREAMBLE:format(turned and ",landscape" or "") .. body .. "\\end{document}\n"
  return source, foreign_letters(source)
end
