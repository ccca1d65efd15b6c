local files = require "plateau.io.files"
local graph = require "plateau.report.graph"
local plateau = require "plateau"
local program = require "support.program"
local support = require "support"

-- Each text of an SVG picture with its place, in order.
local function placed(svg)
  local all = {}
  for x, y, body in svg:gmatch "translate%(([%d.]+),([%d.]+)%)[^>]*>%s*<text>(.-)</text>" do
    all[#all + 1] = { x = tonumber(x), y = tonumber(y), text = body:gsub("</?tspan[^>]*>", "") }
    all[all[#all].text] = all[all[#all].text] or all[#all]
  end
  return all
end

-- The texts on the line that begins with this one.
local function line_of(all, first)
  local texts = {}
  for _, label in ipairs(all) do
    texts[#texts + 1] = math.abs(label.y - all[first].y) < 1 and label.text or nil
  end
  return table.concat(texts, " ")
end

local function typed(lines)
  local home = support.folder()
  program.lines("sysuse cohort\n" .. lines .. "\ngraph export g.svg\n", home)
  return placed(files.read(home .. "/g.svg")), files.read(home .. "/g.svg")
end

describe("graph export", function()
  it("keeps one file's size and colours from the next", function()
    local _, plain = typed "sts graph, by(arm)"
    local _, later = typed "sts graph, by(arm)\ngraph export narrow.svg, width(3.3) scheme(s1mono)"
    assert.equal(plain, later)
  end)
end)

describe("the forest of subgroups", function()
  it("keeps each subgroup's name, counts and both ratios on one line", function()
    local labels = 'label variable sex "A long name for the sex of a patient"\n'
    local all = typed(labels .. "curefit i.arm\nsubgroups sex, treatment(arm)\ngraph, width(7.5)")
    assert.matches("^female %d+/%d+ v %d+/%d+ [%d.]+ %b() [%d.]+ %b()$", line_of(all, "female"))
  end)
end)

describe("long names", function()
  local RENAMED = 'replace arm = cond(arm == arm[1], "Observation and nothing else", "Levamisole with fluorouracil")\n'

  it("are wrapped under the horizontal axis, above its title", function()
    local all = typed(RENAMED .. 'label variable arm "Group"\ncurefit i.arm\nmargins arm\ngraph levels, width(3.3)')
    assert.is_nil(all["Levamisole with fluorouracil"])
    assert.is_true(all.fluorouracil.y + 8 < all.Group.y)
  end)

  it("keep their ends when they are cut", function()
    local _, svg = typed(RENAMED .. "curefit i.arm##i.sex\ngraph forest")
    assert.matches("~[^<]*male<", svg)
  end)
end)

describe("a figure", function()
  local d = plateau.frame(
    { "t", "e", "g" },
    { { 1, 2, 3, 9, 4, 5, 9, 9 }, { 1, 1, 1, 0, 1, 0, 0, 0 }, { 1, 1, 1, 1, 2, 2, 2, 2 } }
  )
  local curves = plateau.km(d:stset { time = "t", event = "e" }, { by = "g" })

  it("has its numbers at risk under the chosen ticks", function()
    local all = placed(graph.svg(curves, { xlabel = { 0, 2.5, 7.5 }, labels = { "Placebo" }, legend = "off" }))
    assert.equal("Placebo 4 2 1", line_of(all, "Placebo"))
    assert.equal("0.0 2.5 7.5", line_of(all, "2.5"))
  end)

  it("drops bands, marks, the table and colour on request", function()
    local full, bare = graph.svg(curves), graph.svg(curves, { bands = false, risktable = false, greyscale = true })
    for _, pattern in ipairs { "fill%-opacity", "Number at risk", "rgb%( *0, 114, 178%)" } do
      assert.matches(pattern, full)
      assert.not_matches(pattern, bare)
    end
    assert.is_true(#graph.svg(curves, { marks = false }) < #full)
  end)

  it("moves the legend above a narrow panel where it would hide a curve", function()
    local long = { "A rather long name for the first arm", "And one as long for the second arm" }
    local roomy, narrow =
      placed(graph.svg(curves)), placed(graph.svg(curves, { width = 3.3, labels = long, yrange = { 0.2, 1 } }))
    assert.is_true(roomy["g = 1"].y > roomy["1.0"].y)
    local highest = math.huge
    for _, label in ipairs(narrow) do
      highest = label.text == long[2] and math.min(highest, label.y) or highest
    end
    assert.is_true(highest < narrow["1.0"].y)
  end)

  it("is written as vector EPS and as TIFF of the right size", function()
    local home = support.folder()
    local eps = files.read(plateau.graph(curves, { file = home .. "/a.eps", width = 3, height = 4 }))
    assert.matches("^%%!PS%-Adobe%-3.0 EPSF.*BoundingBox: 0 0 216 288", eps)
    assert.not_matches("Fallback Image", eps)
    local tiff = files.read(plateau.graph(curves, { file = home .. "/a.tif", width = 3, height = 4, dpi = 50 }))
    assert.equal("II*\0", tiff:sub(1, 4))
    local fields = ("<I4"):unpack(tiff, 5) + 3
    assert.same({ 150, 200 }, { (("<I2"):unpack(tiff, fields + 8)), (("<I2"):unpack(tiff, fields + 20)) })
  end)

  it("reads Stata's options as Stata does", function()
    local all, svg =
      typed 'sts graph, by(arm) xlabel(0(1)8) ylabel(0 "none" .5 1) xtitle(Years) scheme(s1mono) legend(label(2 "New"))'
    assert.equal("0 1 2 3 4 5 6 7 8", line_of(all, "7"))
    assert.truthy(all.none and all["0.5"] and all.Years and all.New)
    assert.not_matches("rgb%( *0, 114, 178%)", svg)
    assert.truthy(typed("sts graph, xlabel(Years, since diagnosis)")["Years, since diagnosis"])
    assert.matches("cannot read xlabel", (program.run "-e 'sysuse cohort' -e 'sts graph, xlabel(0(1))'"))
  end)

  it("combines pictures as lettered panels", function()
    local all =
      typed "sts graph, name(a) title(First)\ncurefit age\ngraph forest, name(b, replace)\ngraph combine a b, cols(3)"
    assert.equal("A First B Incidence C Latency", line_of(all, "A"))
    local stacked = placed(graph.svg({ curves, { curves, title = "Again" } }, { width = 3.3 }))
    assert.is_true(stacked.B.y > stacked.A.y and stacked.Again ~= nil)
  end)
end)
