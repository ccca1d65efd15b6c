-- Builds small Excel workbooks from their XML, as uncompressed zip archives.

local workbook = {}

local CRC = {}
for byte = 0, 255 do
  local value = byte
  for _ = 1, 8 do
    value = value >> 1 ~ (value & 1) * 0xEDB88320
  end
  CRC[byte] = value
end

local function crc32(bytes)
  local value = 0xFFFFFFFF
  for i = 1, #bytes do
    value = value >> 8 ~ CRC[(value ~ bytes:byte(i)) & 0xFF]
  end
  return value ~ 0xFFFFFFFF
end

-- parts: an array of { name, content }.
function workbook.zip(parts)
  local body, directory = "", ""
  for _, part in ipairs(parts) do
    local name, content = part[1], part[2]
    local facts = string.pack("<I2I2I2I2I2I4I4I4I2I2", 20, 0, 0, 0, 33, crc32(content), #content, #content, #name, 0)
    directory = directory .. "PK\1\2\20\0" .. facts .. string.pack("<I2I2I2I4I4", 0, 0, 0, 0, #body) .. name
    body = body .. "PK\3\4" .. facts .. name .. content
  end
  return body .. directory .. "PK\5\6" .. string.pack("<I4I2I2I4I4I2", 0, #parts, #parts, #directory, #body, 0)
end

local function link(id, kind, target)
  local format = '<Relationship Id="%s" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s" '
  return (format .. 'Target="%s"/>'):format(id, kind, target)
end

-- book: { sheets = { { name =, rows = XML, state = } }, strings = XML, styles = XML, properties = attributes }.
function workbook.parts(book)
  local sheets, parts = "", {}
  local links = link("s", "sharedStrings", "sharedStrings.xml") .. link("t", "styles", "/xl/styles.xml")
  for k, sheet in ipairs(book.sheets) do
    sheets = sheets .. ('<sheet name="%s" r:id="w%d" state="%s"/>'):format(sheet.name, k, sheet.state or "visible")
    links = links .. link("w" .. k, "worksheet", ("worksheets/%d.xml"):format(k))
    parts[k] =
      { ("xl/worksheets/%d.xml"):format(k), "<worksheet><sheetData>" .. sheet.rows .. "</sheetData></worksheet>" }
  end
  for _, part in ipairs {
    { "xl/sharedStrings.xml", "<sst>" .. (book.strings or "") .. "</sst>" },
    { "xl/styles.xml", "<styleSheet>" .. (book.styles or "") .. "</styleSheet>" },
    {
      "xl/workbook.xml",
      ("<workbook><workbookPr %s/><sheets>%s</sheets></workbook>"):format(book.properties or "", sheets),
    },
    { "xl/_rels/workbook.xml.rels", "<Relationships>" .. links .. "</Relationships>" },
    { "_rels/.rels", "<Relationships>" .. link("b", "officeDocument", "xl/workbook.xml") .. "</Relationships>" },
  } do
    parts[#parts + 1] = part
  end
  return parts
end

function workbook.build(book)
  return workbook.zip(workbook.parts(book))
end

-- A clinical sheet with each kind of cell.
workbook.SAMPLE = {
  strings = "<si><t>id</t></si><si><r><t>wb</t></r><r><t>c</t></r><rPh><t>x</t></rPh></si>"
    .. "<si><t>say &quot;a&quot;_x000D_\nb</t></si>",
  styles = '<numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="d/m/yy\\ h:mm"/>'
    .. '<numFmt numFmtId="166" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>'
    .. '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>'
    .. '<xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs>',
  sheets = {
    {
      name = "Patients",
      rows = '<row r="1"><c r="B1" t="inlineStr"><is><t>Table 1</t></is></c></row>'
        .. '<row r="3"><c r="B3" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="str"><v>seen</v></c>'
        .. '<c t="str"><v>dead</v></c><c r="AA3" t="str"><v>remark</v></c></row>'
        .. '<row><c r="B4" s="2"><v>1005</v></c><c s="4"><v>0.30000000000000004</v></c><c s="1"><v>43831</v></c>'
        .. '<c t="b"><v>1</v></c><c r="AA4" t="s"><v>2</v></c></row>'
        .. '<row><c r="B5" s="2"><v>12</v></c><c t="e"><f>NA()</f><v>#N/A</v></c><c s="3"><v>43832.5</v></c>'
        .. '<c t="b"><v>0</v></c><c r="AA5"><v>1.1000000000000001</v></c></row>'
        .. '<row><c r="B6" s="2"><v>7</v></c><c><f>C4*2</f><v>1.5E-3</v></c></row>',
    },
  },
}

return workbook
