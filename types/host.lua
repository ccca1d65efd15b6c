---@meta plateau.host
-- What the executable adds to Lua (src/cli). Stock lua5.4 does not have it.

---@class plateau.host
---@field executable string the absolute path of the running program
local host = {}

---@param stream "stdin"|"stdout"|"stderr"
---@return boolean
function host.is_terminal(stream) end

---@return integer? columns nil unless the output is a terminal
function host.width() end

---The paths that match a shell pattern, sorted. A folder's ends in a slash.
---@param pattern string
---@return string[]
function host.files(pattern) end

---@param path string
---@return boolean? succeeded
---@return string? reason
function host.change_folder(path) end

---@return string? path
---@return string? reason
function host.folder() end

---Calls the function, and again whenever Ctrl-C ends it.
---@param action fun()
function host.outlast_interrupts(action) end

---@class plateau.Editor
---@field read fun(self: plateau.Editor, prompt: string): string? nil at the end of input
---@field remember fun(self: plateau.Editor, line: string)
---@field load_history fun(self: plateau.Editor, path: string)
---@field append_history fun(self: plateau.Editor, path: string, line: string) keeps what other prompts have added

---A line editor. On Tab, `complete` gets the text before the cursor, and returns text to insert and text to show.
---@param complete fun(typed: string): string?, string?
---@return plateau.Editor
function host.editor(complete) end

return host
