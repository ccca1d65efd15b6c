-- What each move of a screening would show, without its fit: the score test of an addition, and Wald's of a removal.

local core = require "plateau.core"
local list = require "plateau.base.list"

---Sweeps a symmetric matrix in place. A swept block becomes minus its inverse, and the rest is made conditional on it.
---@param matrix number[][]
---@param positions integer[]
---@return boolean is_definite
local function sweep(matrix, positions)
  for _, k in ipairs(positions) do
    local own = matrix[k]
    local pivot = own[k]
    if pivot ~= pivot or pivot <= 0 then
      return false
    end
    for _, row in ipairs(matrix) do
      if row ~= own then
        local factor = row[k] / pivot
        for j = 1, #row do
          row[j] = row[j] - factor * own[j]
        end
        row[k] = factor
      end
    end
    for j = 1, #own do
      own[j] = own[j] / pivot
    end
    own[k] = -1 / pivot
  end
  return true
end

---The quadratic form of some values in the inverse of their block.
---@param matrix number[][]
---@param sign number of the block
---@param values plateau.Vector
---@param positions integer[]
---@return number? nil if the block is not definite
local function form(matrix, sign, values, positions)
  local bordered, last = {}, {}
  for a, j in ipairs(positions) do
    bordered[a] = list.map(positions, function(k)
      return sign * matrix[j][k]
    end)
    bordered[a][#positions + 1], last[a] = values[j], values[j]
  end
  bordered[#positions + 1] = list.append(last, { 0 })
  return sweep(bordered, list.range(#positions)) and -last[#last] or nil
end

---@param job plateau.MaximumJob with every move's columns, and the current maximum as its start
---@param places integer[][] each move's parameters
---@param is_in fun(move: integer): boolean
---@return table<integer, number> chi2 of the moves that can be foreseen
return function(job, places, is_in)
  local score, information = core.derivatives(job)
  if not (score and information) then
    return {}
  end
  local all, outside, matrix = list.range(#score), {}, {}
  for move, own in ipairs(places) do
    list.append(outside, is_in(move) and {} or own)
  end
  for j in ipairs(all) do
    matrix[j] = table.move(information --[[@as table]], (j - 1) * #all + 1, j * #all, 1, {})
  end
  local found = {}
  for move, own in ipairs(sweep(matrix, list.without(all, outside)) and places or {}) do
    found[move] = form(matrix, is_in(move) and -1 or 1, is_in(move) and job.start or score, own)
  end
  return found
end
