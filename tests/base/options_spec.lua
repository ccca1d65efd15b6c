local options = require "plateau.base.options"
local support = require "support"

describe("options", function()
  local declared = {
    { name = "fdr", type = "number", above = 0, below = 1, default = 0.2, help = "Target." },
    { name = "method", type = "string", choices = { "gmifs", "em" }, help = "Algorithm." },
    { name = "times", type = "numbers", min = 0, help = "Times." },
    { name = "cure", type = "boolean", default = true, help = "Cure." },
    options.seed,
  }
  local function refuses(given, ...)
    support.raises(function()
      options.check(declared, given, "fit")
    end, ...)
  end

  it("fills in defaults, keeps false, and makes lists of single numbers", function()
    local checked = options.check(declared, { times = 2, cure = false, seed = 3.0 }, "fit")
    assert.same({ fdr = 0.2, times = { 2 }, cure = false, seed = 3 }, checked)
    assert.equal("integer", math.type(checked.seed))
  end)

  it("suggests the nearest name or choice", function()
    refuses({ fdt = 0.1 }, "fit: unknown option 'fdt'; did you mean 'fdr'?")
    refuses({ method = "gmfis" }, "did you mean 'gmifs'?")
  end)

  it("names the limit or type that a value breaks", function()
    refuses({ fdr = 20 }, "'fdr' must be below 1, not 20")
    refuses({ fdr = 0 / 0 }, "must be a number")
    refuses({ times = { 1, -1 } }, "at least 0, not -1")
    refuses({ seed = 1.5 }, "a whole number")
  end)
end)
