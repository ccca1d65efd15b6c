-- Spellings of curefit that stand for others.
local program = require "tests.support.program"

describe("curefit", function()
  local function said(line)
    local declare = 'stset days, failure(status=="relapse") competing_values("died in remission")'
    return (program.lines(("sysuse transplant\n%s\n%s\n"):format(declare, line)):match "\n[^\n]* model.*")
  end

  it("gives its variables to Fine and Gray's one part", function()
    assert.matches("Subhaz", said "curefit age, model(finegray)")
    assert.equal(said "curefit, latency(age) model(finegray)", said "curefit age, model(finegray)")
  end)

  it("takes Stata's vce", function()
    assert.matches("Robust standard errors, over %d+ clusters", said "curefit i.risk, vce(cluster age)")
  end)
end)
