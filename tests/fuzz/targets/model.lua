-- Saved models. What loads must also print and predict.
local json = require "plateau.io.json"
local list = require "plateau.base.list"
local models = require "tests.support.models"
local plateau = require "plateau"

local cohort, scratch = models.cohort(), os.tmpname()
local few = cohort:take(list.range(8))
local seeds = list.map(list.keys(models.SPECS), function(name)
  plateau.fit(cohort, models.SPECS[name]):save(scratch, { replace = true })
  return json.encode(json.read(scratch))
end)
os.remove(scratch)

return {
  seeds = seeds,
  run = function(_, path)
    local model = plateau.load(path)
    tostring(model)
    model:coef "incidence"
    model:predict(few, { times = { 0, 1 } })
    model:se "latency"
  end,
}
