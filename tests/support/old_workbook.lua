-- Builds small .xls files of Excel 97 from their records.

local old = {}

local SECTOR, END_OF_CHAIN, FREE = 512, 0xFFFFFFFE, 0xFFFFFFFF

function old.record(kind, format, ...)
  return string.pack("<I2s2", kind, string.pack("<" .. format, ...))
end

local record = old.record

local function beginning(kind)
  return record(0x809, "I2I2I4I4I4", 0x600, kind, 0, 0, 0)
end

-- Styles 1 and 2 are a date of the workbook's own format, and five digits.
function old.stream(strings, cells)
  local shared = ""
  for _, text in ipairs(strings) do
    shared = shared .. string.pack("<I2B", #text, 0) .. text
  end
  local book = beginning(5) .. record(0x42, "I2", 1200)
  for format, code in ipairs { "dd\\.mm\\.yyyy", "00000" } do
    book = book .. record(0x41E, "I2I2Bc" .. #code, 163 + format, #code, 0, code)
  end
  for _, format in ipairs { 0, 164, 165 } do
    book = book .. record(0xE0, "I2I2c16", 0, format, "")
  end
  local rest = record(0xFC, "I4I4c" .. #shared, #strings, #strings, shared) .. record(0x0A, "")
  local function sheet_entry(start)
    return record(0x85, "I4BBBBc8", start, 0, 0, 8, 0, "Patients")
  end
  local sheet = beginning(16) .. record(0x200, "I4I4I2I2I2", 0, 4, 0, 5, 0) .. table.concat(cells) .. record(0x0A, "")
  return book .. sheet_entry(#book + #sheet_entry(0) + #rest) .. rest .. sheet
end

local function entry(name, kind, child, first, size)
  local wide = name:gsub(".", "%0\0")
  return string.pack("<c64I2BBI4I4I4c36I4I8", wide, #wide + 2, kind, 1, FREE, FREE, child, "", first, size)
end

-- The links are in sector 0, the folder is in sector 1, and the stream follows.
function old.file(stream)
  local sectors = math.min(100, math.max(8, (#stream + SECTOR - 1) // SECTOR))
  local links = string.pack("<I4I4", 0xFFFFFFFD, END_OF_CHAIN)
  for k = 1, sectors do
    links = links .. string.pack("<I4", k < sectors and k + 2 or END_OF_CHAIN)
  end
  local header = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
    .. string.pack("<c16I2I2I2I2I2c10I4I4I4I4", "", 0x3E, 3, 0xFFFE, 9, 6, "", 1, 1, 0, 4096)
    .. string.pack("<I4I4I4I4I4", END_OF_CHAIN, 0, END_OF_CHAIN, 0, 0)
  local folder = entry("Root Entry", 5, 1, END_OF_CHAIN, 0) .. entry("Workbook", 2, FREE, 2, sectors * SECTOR)
  return header
    .. ("\xFF"):rep(SECTOR - #header)
    .. links
    .. ("\xFF"):rep(SECTOR - #links)
    .. string.pack("c" .. SECTOR .. "c" .. sectors * SECTOR, folder, stream:sub(1, sectors * SECTOR))
end

local cells = {}
for column = 0, 4 do
  cells[column + 1] = record(0xFD, "I2I2I2I4", 0, column, 0, column)
end
for _, cell in ipairs {
  record(0x27E, "I2I2I2i4", 1, 0, 2, 1005 << 2 | 2),
  record(0x203, "I2I2I2d", 1, 1, 0, 0.1 + 0.2),
  record(0x27E, "I2I2I2i4", 1, 2, 1, 43831 << 2 | 2),
  record(0x205, "I2I2I2BB", 1, 3, 0, 1, 0),
  record(0xFD, "I2I2I2I4", 1, 4, 0, 5),
  record(0x27E, "I2I2I2i4", 2, 0, 2, 12 << 2 | 2),
  record(0x205, "I2I2I2BB", 2, 1, 0, 0x2A, 1), -- #N/A
  record(0x06, "I2I2I2dc8", 2, 2, 1, 43832.5, ""), -- formulas
  record(0x06, "I2I2I2BxBxxxI2c8", 2, 3, 0, 1, 0, 0xFFFF, ""),
  record(0x06, "I2I2I2BxBxxxI2c8", 2, 4, 0, 0, 0, 0xFFFF, ""),
  record(0x207, "I2Bc4", 2, 1, "\x74\x5E\x84\x9F"),
  record(0xBD, "I2I2I2i4I2i4I2", 3, 0, 2, 7 << 2 | 2, 0, -125 * 4 | 3, 1),
} do
  cells[#cells + 1] = cell
end

-- A clinical sheet with each kind of cell.
old.SAMPLE = old.stream({ "id", "wbc", "seen", "dead", "remark", 'Gr\xF6\xDFe "a"\nb' }, cells)

return old
