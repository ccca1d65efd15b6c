-- JSON. Numbers come back exactly, integers as integers. Keys are sorted, so equal values give equal text.
-- NaN and the infinities are written as {"$number": "nan"}, "inf" and "-inf". An empty table is [], a vector is an
-- array, and null reads as nil in an object and as NaN in an array.

local core = require "plateau.core"
local errors = require "plateau.base.errors"
local files = require "plateau.io.files"

local json = {}

---@param value any booleans, numbers, strings, vectors, arrays, and tables with string keys
---@param settings? { indent: boolean? }
---@return string
function json.encode(value, settings)
  return core.encode_json(value, settings and settings.indent)
end

---@param text string
---@param origin? string where the text came from, for messages
---@return any
function json.decode(text, origin)
  local decoded, value = errors.attempt(core.decode_json, (text:gsub("^\u{FEFF}", "")))
  if not decoded then
    errors.raise("%s is cut short, damaged or not JSON (%s)", origin or "the text", (value:gsub("%c", " ")))
  end
  return value
end

---@param path string
---@return any
function json.read(path)
  return json.decode(files.read(path), path)
end

---@param path string
---@param value any
---@param settings? { replace: boolean? }
function json.write(path, value, settings)
  files.write(path, json.encode(value, { indent = true }) .. "\n", settings)
end

return json
