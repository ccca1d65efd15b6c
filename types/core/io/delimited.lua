---@meta

---@class plateau.core
local core = {}

---A file, plain or gzipped, or bytes in memory that go by its name.
---@class plateau.Source
---@field path string
---@field content? string

---@param source plateau.Source
---@param most? integer
---@return string
function core.load_source(source, most) end

---@param source plateau.Source with content
---@param encoding string
---@return string utf8
function core.recode_source(source, encoding) end

---The number, if the whole text is one; see include/plateau/decimal.h.
---@param text string
---@param mark? string the decimal mark, "." by default; "" allows no fraction
---@return number?
function core.read_decimal(text, mark) end

---See pl_record in include/plateau/delimited.h.
---@class plateau.Record
---@field line integer
---@field last_line integer
---@field width integer
---@field filled integer
---@field extent integer
---@field quoted boolean
---@field misquoted boolean
---@field cells string[]

---@class plateau.Dialect
---@field delimiter string
---@field plain_quotes? boolean
---@field skip? integer
---@field ending? string the first cell of the last record

---@class plateau.Peek: plateau.Dialect
---@field records? integer one by default
---@field bytes? integer
---@field cells? integer

---@param source plateau.Source
---@param peek plateau.Peek
---@return plateau.Record[]
function core.peek_records(source, peek) end

---See pl_delimited_layout in include/plateau/delimited.h.
---@class plateau.Layout: plateau.Dialect
---@field width integer
---@field mark? string
---@field text? integer[] columns kept as typed
---@field ignored? integer[]
---@field transposed? boolean
---@field missing? string[]
---@field gaps? string[]
---@field codes? plateau.Vector
---@field rows? integer

---@class plateau.Body
---@field columns plateau.Column[]
---@field texts table<integer, string[]> when transposed, the cells of each `text` column of the file
---@field rows integer of the file
---@field jump_rows plateau.Vector those that do not start on the line after the last row's start
---@field jump_lines plateau.Vector where they start
---@field padded integer[] the variables with PL_PADDED, and so on
---@field uneven integer[]
---@field guarded integer[]
---@field comments integer
---@field unfinished boolean

---@param source plateau.Source
---@param layout plateau.Layout
---@return plateau.Body
function core.read_delimited(source, layout) end
