-- Forward stagewise paths.

local baseline = require "plateau.model.baseline"
local core = require "plateau.core"
local families = require "plateau.model.families"
local list = require "plateau.base.list"

local PARTS = require "plateau.model.parts"

-- The paper's step size and stopping rule.
local EPSILON = 0.001
local TOLERANCE = 1e-5

local gmifs = {}

---@param _ plateau.Problem
---@param spec plateau.Spec
---@return integer steps
function gmifs.grid(_, spec)
  return spec.steps or spec.max_steps
end

---@param problems plateau.Problem[]
---@param steps integer
---@param spec plateau.Spec
---@return plateau.GmifsPath[]
function gmifs.paths(problems, steps, spec)
  return core.gmifs(problems, {
    steps = steps,
    epsilon = EPSILON,
    tolerance = TOLERANCE,
    model = families.model(spec),
    threads = spec.threads,
  })
end

---@param path plateau.GmifsPath
---@return string[]
---@return number[][]
function gmifs.points(path)
  local steps = {}
  for point = 1, #path.loglik do
    steps[point] = point - 1
  end
  return { "step" }, { steps }
end

---How far each path's moves have been added up, so that reading a whole path in order takes linear time.
---@type table<plateau.GmifsPath, { point: integer, incidence: table, latency: table }>
local tallies = setmetatable({}, { __mode = "k" })

---@param path plateau.GmifsPath
---@param point integer
---@return table<plateau.Part, table<integer, integer>> moves the net number of each candidate
local function net_moves(path, point)
  local tally = tallies[path]
  if not tally or tally.point > point then
    tally = { point = 1, incidence = {}, latency = {} }
  end
  tallies[path] = nil -- while it is half updated, in case of Ctrl-C
  for _, part in ipairs(PARTS) do
    local net, vector = tally[part], path[part].moves
    local moves = 4 * (point - tally.point) > #vector and core.array(vector) or vector -- an array reads faster
    for k = tally.point + 1, point do
      local move = moves[k]
      if move ~= 0 then
        local candidate = move > 0 and move or -move
        net[candidate] = (net[candidate] or 0) + (move > 0 and 1 or -1)
      end
    end
  end
  tally.point, tallies[path] = point, tally
  return tally --[[@as table]]
end

---@param path plateau.GmifsPath
---@param point integer
---@param spec plateau.Spec
---@return plateau.Estimate
function gmifs.estimate(path, point, spec)
  local moves, coefficients = net_moves(path, point), {}
  for _, part in ipairs(PARTS) do
    local values, forced = {}, path[part].forced
    for j, series in ipairs(forced) do
      values[j] = series[point] ~= 0 and series[point] or nil
    end
    for candidate, net in pairs(moves[part]) do
      values[#forced + candidate] = net ~= 0 and net * EPSILON or nil
    end
    coefficients[part] = values
  end
  return {
    coefficients = coefficients,
    intercept = path.intercept and path.intercept[point],
    baseline = baseline.of_numbers(spec, list.pluck(path.baseline, point)),
    loglik = path.loglik[point],
    parameters = math.floor(path.parameters[point]),
  }
end

return gmifs
