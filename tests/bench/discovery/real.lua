-- What the real cohorts give, beside one Cox test a gene, and how the findings replicate.
local common = require "tests.bench.discovery.common"
local list = require "plateau.base.list"
local plateau = require "plateau"
local shell = require "tests.support.shell"

local function by_list(found)
  return found.parts.supported and ("%d / %d / %d"):format(#found.scan.any, #found.scan.incidence, #found.scan.latency)
    or #found.scan.any
end

local cohorts, discoveries, totals = {}, {}, { 0, 0, 0 }
common.header("Cohort", "Global p", "Cox, score", "Cox, Wald", "Genes", "Modules", "Pathways", "Stand out", "Plateau")
for _, name in ipairs(common.COHORTS) do
  local d, genes = common.cohort(name)
  local found =
    plateau.discover(d, { candidates = genes, sets = name ~= "aml" and common.REACTOME or nil, select = false })
  local command = "Rscript tests/bench/discovery/cox_loop.R %s '^(ENSG|g_)'"
  local cox = list.words((shell.run(command:format(shell.quote(common.path(name))))))
  for k, count in ipairs { tonumber(cox[1]) or 0, tonumber(cox[2]) or 0, #found.scan.any } do
    totals[k] = totals[k] + count
  end
  cohorts[name], discoveries[name] = d, found
  common.row(
    name,
    ("%.1g"):format(found.global.any),
    tonumber(cox[1]) or ".",
    tonumber(cox[2]) or ".",
    by_list(found),
    ("%d of %d"):format(#found.modules.any, found.modules.tested),
    found.sets and ("%d of %d"):format(#found.sets.any, found.sets.tested) or ".",
    found.sets and #found.sets.stand_out.any or ".",
    found.parts.verdict
  )
end
common.row("In all", "", totals[1], totals[2], totals[3], "", "", "", "")

common.header("Found in", "Checked in", "Kind", "Measured", "Same sign", "Confirmed", "p, as one")
for _, pair in ipairs {
  { "breast_hatzis", "breast_scanb" },
  { "dlbcl_chop", "dlbcl_rchop" },
  { "dlbcl_rchop", "dlbcl_chop" },
} do
  for _, count in ipairs(discoveries[pair[1]]:replicate(cohorts[pair[2]]).counts) do
    if count.list == "any" and count.measured > 0 then
      local function share(part)
        return ("%.0f%%"):format(100 * part / count.measured)
      end
      common.row(
        pair[1],
        pair[2],
        count.kind,
        count.measured,
        share(count.same_sign),
        share(count.confirmed),
        ("%.1g"):format(count.p)
      )
    end
  end
end
