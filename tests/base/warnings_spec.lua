local warnings = require "plateau.base.warnings"

describe("a warning", function()
  local omitted = warnings.new("fit.omitted", { names = { "`a = 1`", "{part}" }, part = "latency" })

  it("is kept once, in words and as a record, and users' text stays as it is", function()
    local warned = warnings.attach({}, { omitted }, nil, { omitted })
    assert.same({ omitted }, warned.warning_records)
    assert.matches("^Omitted `a = 1`, {part} from latency", table.concat(warned.warnings))
  end)

  it("is spelled as the user called it", function()
    local drifted, overfitted = warnings.new "fit.drifted", warnings.new("fit.overfitted", { criterion = "AIC" })
    do
      local _ <close> = warnings.at_prompt()
      assert.matches("Run curetest, and compare with nocure.", warnings.words(drifted), 1, true)
      assert.matches("or criterion(ebic).", warnings.words(overfitted), 1, true)
    end
    assert.matches("Run plateau.curetest, and compare with cure = false.", warnings.words(drifted), 1, true)
  end)
end)
