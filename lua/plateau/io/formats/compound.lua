-- Microsoft's compound files, which hold an old workbook. A stream is a chain of sectors, or of small sectors if short.

local compound = {}

local HEADER_TABLES, ENTRY, SMALL_SECTOR, SHORTEST_LARGE = 109, 128, 64, 4096
local LAST_SECTOR, STREAM = 0xFFFFFFFA, 2

---@param bytes string
---@param first integer from 0
---@param size integer
---@return string
local function piece(bytes, first, size)
  assert(first + size <= #bytes)
  return bytes:sub(first + 1, first + size)
end

---@param sector integer the first
---@param links string the number of each sector's successor
---@param read fun(sector: integer): string
---@return string
local function chain(sector, links, read)
  local pieces, seen = {}, {}
  while sector <= LAST_SECTOR do
    assert(not seen[sector])
    seen[sector], pieces[#pieces + 1] = true, read(sector)
    sector = string.unpack("<I4", links, 4 * sector + 1)
  end
  return table.concat(pieces)
end

---The table of links. The header lists its first sectors, and a chain of sectors lists the rest.
---@param file string
---@param size integer of a sector
---@param read fun(sector: integer): string
---@return string
local function read_links(file, size, read)
  local count, more = string.unpack("<I4", file, 45), string.unpack("<I4", file, 69)
  assert(count * size <= #file)
  local listed, pieces = piece(file, 76, 4 * HEADER_TABLES), {}
  while #listed < 4 * count do
    listed, more = listed .. read(more):sub(1, -5), string.unpack("<I4", read(more), size - 3)
  end
  for k = 1, count do
    pieces[k] = read(string.unpack("<I4", listed, 4 * k - 3))
  end
  return table.concat(pieces)
end

---The first stream with one of these names, or nil. Raises an error without a message for users if the file is damaged.
---@param file string
---@param names table<string, any> in ASCII
---@return string?
function compound.stream(file, names)
  local shift = string.unpack("<I2", file, 31)
  assert(shift == 9 or shift == 12)
  local size = 1 << shift
  local function read(sector)
    return piece(file, (sector + 1) * size, size)
  end
  local links = read_links(file, size, read)
  local folder = chain(string.unpack("<I4", file, 49), links, read)
  for at = 0, #folder - ENTRY, ENTRY do
    local name, length, kind = string.unpack("<c64I2B", folder, at + 1)
    if kind == STREAM and names[name:sub(1, math.max(0, length - 2)):gsub("\0", "")] then
      local first, bytes = string.unpack("<I4I4", folder, at + 117)
      if bytes >= SHORTEST_LARGE then
        return piece(chain(first, links, read), 0, bytes)
      end
      local small = chain(string.unpack("<I4", folder, 117), links, read)
      local small_links = chain(string.unpack("<I4", file, 61), links, read)
      return piece(
        chain(first, small_links, function(sector)
          return piece(small, sector * SMALL_SECTOR, SMALL_SECTOR)
        end),
        0,
        bytes
      )
    end
  end
end

return compound
