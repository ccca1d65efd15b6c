local plateau = require "plateau"

describe("late entry under a hazard that falls as 1 / t", function()
  local d = plateau.simulate { n = 300, p = 30, signals = 4, amplitude = 2.5, forced = 0, entry = 0.3, seed = 2 }

  it("holds the shape at its limit, and says so", function()
    assert.matches("log_shape", table.concat(plateau.fit(d, {}).warnings, " "))
  end)

  it("lets a path leave that limit once the genes explain the fall", function()
    local fit = plateau.fit(d, { candidates = "x*", method = "gmifs", steps = 10000 })
    assert.is_true(fit.baseline.shape > 0.5)
    assert.is_true(fit.loglik > plateau.fit(d, {}).loglik + 100)
  end)
end)
