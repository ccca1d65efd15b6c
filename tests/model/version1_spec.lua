-- The models and their predictions were written by plateau 0.1.0.
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local plateau = require "plateau"
local support = require "tests.support"
local tables = require "tests.support.tables"

local FOLDER = "tests/fixtures/version-1/"
local TIMES = { times = { 0.3, 2 } }

describe("a model of format version 1", function()
  local patients, expected = plateau.read(FOLDER .. "patients.csv"), json.read(FOLDER .. "predictions.json")

  for _, name in ipairs(list.keys(expected)) do
    it("predicts as it did, also when saved again: " .. name, function()
      local model, again = plateau.load(FOLDER .. name .. ".json"), tables.path(name .. "-again.json")
      model:save(again)
      for _, opened in ipairs { model, plateau.load(again) } do
        local predicted = opened:predict(patients, TIMES)
        for column, values in pairs(expected[name]) do
          -- A prediction that the data leave open has the widest limits, whatever a huge variance made of them.
          local widest = name == "not_identified" and ({ lower = 0, upper = 1 })[column:match "%a+$"]
          for row, value in ipairs(predicted:column(column)) do
            support.near(value == widest and widest or values[row], value, 1e-9)
          end
        end
      end
    end)
  end

  it("keeps its warnings, and its terms that are not identified", function()
    local model = plateau.load(FOLDER .. "not_identified.json")
    assert.matches("do not identify x1 in incidence", model.warnings[1])
    assert.matches("x1 +%(not identified%)", tostring(model))
    assert.equal(math.huge, model:se("incidence").x1)
  end)
end)
