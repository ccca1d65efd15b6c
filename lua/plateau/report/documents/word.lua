-- Tables as a Word document: a zip archive of WordprocessingML (ECMA-376). Lengths are in twentieths of a point.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local grid = require "plateau.report.documents.grid"
local list = require "plateau.base.list"

local MOST_COLUMNS = 63
local SHORT_SIDE, LONG_SIDE, MARGIN, INDENT = 11906, 16838, 1440, 200
local HALF_POINTS = 18

local DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
local SCHEMAS = "http://schemas.openxmlformats.org/"
local NAMESPACE = ('xmlns:w="%swordprocessingml/2006/main"'):format(SCHEMAS)
local KIND = "application/vnd.openxmlformats-"

local CONTENT_TYPES = table.concat {
  ('<Types xmlns="%spackage/2006/content-types">'):format(SCHEMAS),
  ('<Default Extension="rels" ContentType="%spackage.relationships+xml"/>'):format(KIND),
  '<Default Extension="xml" ContentType="application/xml"/>',
  '<Override PartName="/word/document.xml" ',
  ('ContentType="%sofficedocument.wordprocessingml.document.main+xml"/>'):format(KIND),
  ('<Override PartName="/word/styles.xml" ContentType="%sofficedocument.wordprocessingml.styles+xml"/>'):format(KIND),
  "</Types>",
}

local STYLES = table.concat {
  ("<w:styles %s><w:docDefaults><w:rPrDefault><w:rPr>"):format(NAMESPACE),
  '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/><w:sz w:val="20"/>',
  "</w:rPr></w:rPrDefault></w:docDefaults>",
  '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>',
  '<w:style w:type="paragraph" w:styleId="Caption"><w:name w:val="caption"/><w:basedOn w:val="Normal"/>',
  '<w:pPr><w:keepNext/><w:spacing w:before="360" w:after="100"/></w:pPr><w:rPr><w:b/></w:rPr></w:style>',
  '<w:style w:type="paragraph" w:styleId="TableText"><w:name w:val="Table Text"/><w:basedOn w:val="Normal"/>',
  ('<w:pPr><w:spacing w:before="30" w:after="30"/></w:pPr><w:rPr><w:sz w:val="%d"/></w:rPr></w:style>'):format(
    HALF_POINTS
  ),
  '<w:style w:type="paragraph" w:styleId="TableNote"><w:name w:val="Table Note"/><w:basedOn w:val="Normal"/>',
  '<w:pPr><w:spacing w:before="60"/></w:pPr><w:rPr><w:sz w:val="16"/></w:rPr></w:style></w:styles>',
}

---@param kind string
---@param target string
---@return string
local function relationship(kind, target)
  local format = '<Relationships xmlns="%spackage/2006/relationships"><Relationship Id="rId1" '
    .. 'Type="%sofficeDocument/2006/relationships/%s" Target="%s"/></Relationships>'
  return format:format(SCHEMAS, SCHEMAS, kind, target)
end

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

---@param content string
---@param style string
---@param layout? string the paragraph's properties
---@param look? string the letters' properties
---@return string
local function paragraph(content, style, layout, look)
  local format = '<w:p><w:pPr><w:pStyle w:val="%s"/>%s</w:pPr><w:r><w:rPr>%s</w:rPr>'
    .. '<w:t xml:space="preserve">%s</w:t></w:r></w:p>'
  return format:format(style, layout or "", look or "", (content:gsub("[&<>]", ENTITIES)))
end

---@param edge "top"|"bottom"
---@param drawn boolean?
---@return string
local function rule(edge, drawn)
  return drawn and ('<w:%s w:val="single" w:sz="6" w:space="0" w:color="000000"/>'):format(edge) or ""
end

---@param line plateau.GridLine
---@param widths integer[]
---@param size string the letters' size, as a property
---@param with_next boolean whether it stays on the next line's page
---@return string
local function row(line, widths, size, with_next)
  local j = 0
  local cells = list.map(line.cells, function(cell)
    local width = 0
    for _ = 1, cell.span do
      j, width = j + 1, width + widths[j + 1]
    end
    local layout = ('%s<w:ind w:left="%d"/><w:jc w:val="%s"/>'):format(
      with_next and "<w:keepNext/>" or "",
      INDENT * cell.indent,
      cell.side
    )
    return table.concat {
      ('<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/>'):format(width),
      cell.span > 1 and ('<w:gridSpan w:val="%d"/>'):format(cell.span) or "",
      "<w:tcBorders>" .. rule("top", line.rule_above) .. rule("bottom", line.rule_below or cell.underlined),
      ('</w:tcBorders><w:vAlign w:val="%s"/></w:tcPr>'):format(line.kind == "header" and "bottom" or "top"),
      paragraph(cell.text, "TableText", layout, (line.kind == "row" and "" or "<w:b/>") .. size),
      "</w:tc>",
    }
  end)
  local repeated = line.kind == "header" and "<w:tblHeader/>" or ""
  return ("<w:tr><w:trPr><w:cantSplit/>%s</w:trPr>%s</w:tr>"):format(repeated, table.concat(cells))
end

---@param made plateau.Grid
---@param turned boolean
---@return string
local function body(made, turned)
  if #made.sides > MOST_COLUMNS then
    errors.raise("export: Word holds %d columns, and a table has %d; write it as .xlsx", MOST_COLUMNS, #made.sides)
  end
  local across = (turned and LONG_SIDE or SHORT_SIDE) - 2 * MARGIN
  local shares, scale = grid.fitted(made, turned and grid.TURNED or grid.UPRIGHT)
  local widths = list.map(shares, function(share)
    return math.floor(share * across)
  end)
  local size = scale < 1 and ('<w:sz w:val="%d"/>'):format(math.max(8, math.floor(HALF_POINTS * scale))) or ""
  local margin = math.floor(80 * scale)
  local parts = {
    ('<w:tbl><w:tblPr><w:tblW w:w="%d" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblCellMar>'):format(across),
    ('<w:left w:w="%d" w:type="dxa"/><w:right w:w="%d" w:type="dxa"/>'):format(margin, margin),
    "</w:tblCellMar></w:tblPr><w:tblGrid>",
  }
  for _, width in ipairs(widths) do
    parts[#parts + 1] = ('<w:gridCol w:w="%d"/>'):format(width)
  end
  parts[#parts + 1] = "</w:tblGrid>"
  for i, line in ipairs(made.lines) do
    local next_line = made.lines[i + 1]
    local with_next = line.kind ~= "row"
      or next_line ~= nil and next_line.cells[1].indent > line.cells[1].indent
      or i < #made.lines and #made.lines <= grid.UNBROKEN
      or i == #made.lines and #made.notes > 0
    parts[#parts + 1] = row(line, widths, size, with_next)
  end
  return table.concat(parts) .. "</w:tbl>"
end

---@param turned boolean
---@return string
local function page(turned)
  local size = turned and ('w:w="%d" w:h="%d" w:orient="landscape"'):format(LONG_SIDE, SHORT_SIDE)
    or ('w:w="%d" w:h="%d"'):format(SHORT_SIDE, LONG_SIDE)
  local margins = ("top right bottom left"):gsub("%a+", 'w:%0="' .. MARGIN .. '"')
  return ('<w:sectPr><w:pgSz %s/><w:pgMar %s w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>'):format(
    size,
    margins
  )
end

---@param grids plateau.Grid[]
---@return string
return function(grids)
  local turned, parts = grid.any_wide(grids), {}
  for _, made in ipairs(grids) do
    parts[#parts + 1] = paragraph(made.title or "", "Caption") -- without it, Word would join two tables
    parts[#parts + 1] = made.lines[1] and body(made, turned)
    for k, note in ipairs(made.notes) do
      parts[#parts + 1] =
        paragraph(note, "TableNote", k < #made.notes and "<w:keepNext/><w:keepLines/>" or "<w:keepLines/>")
    end
  end
  local document = ("<w:document %s><w:body>%s<w:p/>%s</w:body></w:document>"):format(
    NAMESPACE,
    table.concat(parts),
    page(turned)
  )
  local contents = {
    ["[Content_Types].xml"] = CONTENT_TYPES,
    ["_rels/.rels"] = relationship("officeDocument", "word/document.xml"),
    ["word/_rels/document.xml.rels"] = relationship("styles", "styles.xml"),
    ["word/styles.xml"] = STYLES,
    ["word/document.xml"] = document,
  }
  local names = list.keys(contents)
  return core.zip {
    names = names,
    contents = list.map(names, function(name)
      return DECLARATION .. contents[name]
    end),
  }
end
