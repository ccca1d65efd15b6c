-- A selection's knockoff statistics by size. Negative ones, where a knockoff won, show what chance alone can reach.

local list = require "plateau.base.list"
local text = require "plateau.base.text"
local tuning = require "plateau.report.graphs.tuning"

local selection = {}

local TITLES = { incidence = "Incidence", latency = "Latency", any = "Any effect" }
local FEWEST_SHOWN, MOST_NAMED, LEADERS_NAMED = 40, 16, 3

---Each gene's or group's statistic, the largest in size first.
---@param subject plateau.Selection
---@param name plateau.ListName
---@return { w: number, name: string, selected: boolean }[]
local function statistics(subject, name)
  local genes, all = subject.table, {}
  local names, fdr = genes:column "name", genes:column("fdr_" .. name)
  local groups, w = genes.columns.group and genes:column "group" or names, genes:column("w_" .. name)
  local row_of, seen, leaders = list.positions(names), {}, {}
  -- A stable selection can tell some of a group's members apart, and then each has a W of its own.
  local function unit(row)
    return ("%s %a"):format(groups[row], w[row])
  end
  for _, finding in ipairs(subject.findings[name]) do
    leaders[unit(row_of[finding.name])] = finding.name .. (finding.genes[2] and " +" .. #finding.genes - 1 or "")
  end
  for row = 1, #w do
    if w[row] == w[row] and not seen[unit(row)] then
      seen[unit(row)] = true
      all[#all + 1] = { w = w[row], name = leaders[unit(row)] or names[row], selected = fdr[row] <= subject.fdr }
    end
  end
  table.sort(all, function(a, b)
    return math.abs(a.w) > math.abs(b.w) or math.abs(a.w) == math.abs(b.w) and a.name < b.name
  end)
  return all
end

---Against several knockoffs a null gene seldom wins, so the label warns that most statistics are negative.
---@param subject plateau.Selection
---@param name plateau.ListName
---@return string
local function statistic_label(subject, name)
  local copies, label = subject.copies[name], subject.draws > 1 and "Mean W" or "W"
  return subject.spec.stable and "W, in standard deviations of a knockoff's score"
    or copies == 1 and label .. " against the knockoff"
    or ("%s against the best of %d knockoffs"):format(label, copies)
end

---@param subject plateau.Selection
---@param name plateau.ListName
---@return plateau.Panel
local function panel(subject, name)
  local all, last = statistics(subject, name), 0
  for rank, entry in ipairs(all) do
    last = entry.selected and rank or last
  end
  local chosen = { style = "points", x = {}, y = {}, group = 2, label = "Selected" }
  local others = { style = "points", x = {}, y = {}, group = 1, thin = true, label = "Not selected" }
  local spikes, right = { style = "spikes", x = {}, y = {}, thin = true }, {}
  local shown = math.min(#all, math.max(FEWEST_SHOWN, 2 * last))
  for rank = 1, shown do
    local entry = all[rank]
    for _, series in ipairs { spikes, entry.selected and chosen or others } do
      series.x[#series.x + 1], series.y[#series.y + 1] = rank, entry.w
    end
    right[#right + 1] = entry.selected and #right < MOST_NAMED and { y = entry.w, text = entry.name, group = 2 } or nil
  end
  if last == 0 then
    for rank = 1, shown do
      right[#right + 1] = all[rank].w > 0
          and #right < LEADERS_NAMED
          and { y = all[rank].w, text = all[rank].name, group = 1 }
        or nil
    end
  elseif #chosen.x > #right then
    right[#right + 1] = { y = right[#right].y - 1e-9, text = ("and %d more"):format(#chosen.x - #right), group = 2 }
  end
  -- Several draws are combined by e-values, which set no threshold on the mean statistic.
  local threshold = (subject.spec.stable or subject.draws == 1) and last > 0 and all[last].w
  local mirrored = threshold and not subject.spec.stable and -threshold or 0 / 0
  return {
    title = last > 0 and ("%s: %d selected"):format(TITLES[name], #chosen.x)
      or ("%s: none reaches FDR %g"):format(TITLES[name], subject.fdr),

    x = {
      label = ("Rank by size, of %s"):format(text.count(#all, subject.groups and "group" or "gene")),
      min = 0,
      max = shown + 1,
    },
    y = { label = statistic_label(subject, name) },
    series = {
      { style = "line", x = { 0, shown + 1 }, y = { 0, 0 }, thin = true },
      spikes,
      others,
      chosen,
      threshold and {
        style = "line",
        x = { 0, shown + 1, 0 / 0, 0, shown + 1 },
        y = { threshold, threshold, 0 / 0, mirrored, mirrored },
        group = 7,
        thin = true,
        dashed = true,
        label = ("Threshold at FDR %g"):format(subject.fdr),
      } or nil,
    },
    right = right,
  }
end

---@param subject plateau.Selection
---@return string[]
function selection.kinds(subject)
  return {
    "statistics",
    "any",
    tuning.exists(subject --[[@as table]]) and "tuning" or nil,
  }
end

---@param subject plateau.Selection
---@param settings table
---@return plateau.Figure
function selection.draw(subject, settings)
  if settings.kind == "tuning" then
    return tuning.figure(subject --[[@as table]])
  end
  local lists = list.filter(settings.kind == "any" and { "any" } or { "incidence", "latency" }, function(name)
    return subject.offered[name] > 0
  end)
  local panels = list.map(lists, function(name)
    return panel(subject, name)
  end)
  return { panels = panels, width = 4.6, shared_legend = true }
end

return selection
