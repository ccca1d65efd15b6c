local column = require "plateau.data.column"
local core = require "plateau.core"
local list = require "plateau.base.list"
local plateau = require "plateau"

local N = 200

-- The values after winsorizing, and how many were wild.
local function winsorized(values)
  local columns, _, cells = core.winsorize_wild({ core.vector(values) }, #values, {})
  return core.array(columns[1]), cells
end

local function normal(transform)
  return list.map(core.normal(N, 1), transform or function(value)
    return value
  end)
end

describe("wild values", function()
  it("move to the nearest ordinary value, on both sides and behind each other", function()
    local values = normal()
    local rest = table.move(values, 6, N, 1, {})
    local low, high = math.min(table.unpack(rest)), math.max(table.unpack(rest))
    table.move({ -999, -999, -999, 1e9, 12 }, 1, 5, 1, values)
    assert.same({ list.concat({ low, low, low, high, high }, rest), 5 }, { winsorized(values) })
  end)

  it("do not include a long tail, a second mode or a rare mutation", function()
    for _, transform in ipairs {
      math.exp,
      function(value, row)
        return row <= 15 and value + 20 or value
      end,
      function(_, row)
        return row <= 2 and 1 or 0
      end,
    } do
      assert.equal(0, select(2, winsorized(normal(transform))))
    end
  end)

  it("include a code among rare mutations", function()
    local values = normal(function(_, row)
      return row == 1 and -999 or row <= 4 and 1 or 0
    end)
    assert.same({ 0, 1, 1, 1, 0 }, list.first(winsorized(values), 5))
  end)
end)

describe("select", function()
  local d, truth = plateau.simulate { n = 250, p = 40, signals = 6, amplitude = 2, block_size = 10, seed = 3 }
  local top = truth.signals.latency[1]

  it("keeps a gene that has a code of -999, and names it", function()
    local values = d:column(top)
    values[7] = -999
    local coded = d:with({ top }, { column.from(values, top) })
    for _, spec in ipairs { { rounds = 10 }, { max_steps = 3000 }, { stable = true, rounds = 40, draws = 1 } } do
      spec.candidates = "x*"
      local found = plateau.select(coded, spec)
      assert.is_not_nil(list.positions(found.latency)[top])
      assert.same({ cells = 1, names = { top } }, found.winsorized)
    end
    assert.is_true(math.min(table.unpack(plateau.knockoffs(coded, { candidates = "x*" }).frame:column(top))) > -3)
  end)

  it("uses every patient when values are missing here and there, and says how many", function()
    local gaps = d:with(
      truth.candidates,
      list.map(truth.candidates, function(name, j)
        local values = d:column(name)
        values[5 * j] = 0 / 0
        return column.from(values, name)
      end)
    )
    local found = plateau.select(gaps, { candidates = "x*", rounds = 10 })
    assert.equal(1, truth:discoveries(found).latency_power)
    assert.matches("250 patients.*40 missing candidate values", tostring(found))
  end)
end)
