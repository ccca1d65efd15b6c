-- The verbs of frames beside data.table, on one thread, as Markdown tables:
--   plateau frames.lua FOLDER [tall] [wide] [memory]
-- FOLDER keeps the simulated inputs. RSCRIPT names the R to use.
local core = require "plateau.core"
local list = require "plateau.base.list"
local options = require "plateau.base.options"
local plateau = require "plateau"
local support = require "tests.support.shell"

local folder, wanted = arg[1], list.positions(arg[2] and { table.unpack(arg, 2) } or { "tall", "wide", "memory" })
local TIMES = { [100000] = 7, [1000000] = 3 }

local function path(name, n)
  return ("%s/%s%d.csv"):format(folder, name, n)
end

local function identified(n, seed)
  local d = plateau.frame({ "id" }, { core.permutation(n, seed) })
  return d:generate("code", '"P" + string(id, "%08.0f")')
end

-- Ten variables in random order, 1% of x6 missing; and two more for the same patients in another order.
local function inputs(n)
  local existing <close> = io.open(path("other", n))
  if not existing then
    local d = identified(n, 1):generate("site", '"site " + string(ceil(100 * runiform(1)))')
    d = d:generate("family", ("ceil(%d * runiform(2))"):format(n // 10))
    for k = 1, 6 do
      d = d:generate("x" .. k, ("round(exp(rnormal(%d)), 1e-6)"):format(k))
    end
    d:replace("x6", ".", { where = "runiform(3) < 0.01" }):write(path("patients", n), { replace = true })
    identified(n, 2):generate("a", "round(runiform(4), 1e-6)"):generate("b", "mod(id, 7)"):write(path("other", n))
  end
  return plateau.read(path("patients", n)), plateau.read(path("other", n))
end

local function jobs(d, other)
  local wide = d:keep "id x*"
  local long = wide:reshape("long", "x", { i = "id", j = "visit" })
  return {
    { "sort by a number", "sort", "x1" },
    { "sort by a site and a number", "sort", "site x1" },
    { "sort by a text key", "sort", "code" },
    { "merge on a number", "merge", other:drop "code", { on = "id" } },
    { "merge on a text", "merge", other:drop "id", { on = "code" } },
    { "generate, arithmetic", "generate", "y", "x1 * x2 + x3 / 2" },
    { "generate, a logarithm", "generate", "y", "log(x1) + x2" },
    { "generate, a lag by family", "generate", "y", "x1 - x1[_n-1]", { by = "family" } },
    { "collapse to sites", "collapse", "x*", { by = "site" } },
    { "collapse to families", "collapse", "(median) m=x1 (sum) s=x2 (count) n=id", { by = "family" } },
    { "reshape long", "reshape", "long", "x", { i = "id", j = "visit" }, on = wide },
    { "reshape wide", "reshape", "wide", "x", { i = "id", j = "visit" }, on = long },
    { "summarize", "summarize", "x*" },
  }
end

-- A frame remembers the order of its texts, so each run gets a copy of them.
local function forgetful(d)
  local code = d.columns.code
  return code and d:with({ "code" }, { options.merge(code, { levels = list.concat(code.levels) }) }) or d
end

local function seconds(times, d, job)
  local found = list.map(list.range(times), function()
    local fresh, start = job[3] == "code" and forgetful(d) or d, os.clock()
    fresh[job[2]](fresh, table.unpack(job, 3))
    return os.clock() - start
  end)
  table.sort(found)
  return found[(times + 1) // 2]
end

local function tall()
  local rows = {}
  for _, n in ipairs(list.keys(TIMES)) do
    local d, other = inputs(n)
    local script = support.quote(arg[0]:gsub("lua$", "R"))
    collectgarbage()
    local printed = support.run(
      ("%s %s %s %d %d"):format(os.getenv "RSCRIPT" or "Rscript", script, support.quote(folder), n, TIMES[n])
    )
    for k, job in ipairs(jobs(d, other)) do
      local ours, theirs = seconds(TIMES[n], job.on or d, job), tonumber(printed:match(job[1] .. "\t(%S+)"))
      rows[k] = rows[k] or { job[1], first = ours }
      list.append(rows[k], { ("%.1f"):format(1000 * ours), theirs and ("%.1fx"):format(theirs / ours) or "no peer" })
      rows[k].growth = ours / rows[k].first
    end
  end
  print "| Job | 100,000 rows, ms | Lead | 1,000,000 rows, ms | Lead | Growth |\n|---|---|---|---|---|---|"
  for _, row in ipairs(rows) do
    print(("| %s | %.0fx |"):format(table.concat(row, " | "), row.growth))
  end
end

local function wide()
  local rows, n = {}, 100
  for _, p in ipairs { 20000, 200000 } do
    local names = list.map(list.range(p), function(j)
      return "g" .. j
    end)
    local genes = plateau
      .frame(
        names,
        list.map(names, function(_, j)
          return core.normal(n, j)
        end)
      )
      :generate("id", core.permutation(n, 1))
    local patients = plateau.frame({ "id", "age" }, { list.range(n), core.uniform(n, 1) })
    for k, job in ipairs {
      { "merge", "merge", genes, { on = "id" }, on = patients },
      { "generate", "generate", "y", "g1 + g2" },
      { "sort", "sort", "id" },
      { "summarize", "summarize" },
    } do
      rows[k] = list.append(rows[k] or { job[1] }, { 1000 * seconds(5, job.on or genes, job) })
    end
  end
  print "\n| Job on 100 rows | 20,000 columns, ms | 200,000 columns, ms | Growth |\n|---|---|---|---|"
  for _, row in ipairs(rows) do
    print(("| %s | %.2f | %.2f | %.0fx |"):format(row[1], row[2], row[3], row[3] / row[2]))
  end
end

local function resident_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  return status:read("a"):match "VmRSS:%s*(%d+)" * 1024 / 1e6
end

-- One job, three times, in a process of its own: the peak over the larger of its input and its result.
local function memory_of(k)
  local before = resident_megabytes()
  local d = plateau.frame({ "id" }, { core.permutation(1000000, 1) }):generate("family", "ceil(1e5 * runiform(2))")
  for j = 1, 8 do
    d = d:generate("x" .. j, ("rnormal(%d)"):format(j))
  end
  local job = ({
    { "sort", "x1" },
    { "merge", k == 2 and d:keep("id x1 x2"):rename({ x1 = "a", x2 = "b" }):sort "a", { on = "id" } },
    { "generate", "y", "log(x1) * x2 + x3 / 2" },
    { "collapse", "x*", { by = "family" } },
    { "reshape", "long", "x", { i = "id" } },
    { "summarize" },
  })[k]
  collectgarbage()
  assert(io.open("/proc/self/clear_refs", "w")):write("5"):close()
  local cells = d.size * (#d.order + (k == 2 and 3 or 0))
  for _ = 1, 3 do
    local made = d[job[1]](d, table.unpack(job, 2))
    cells = math.max(cells, made.order and made.size * #made.order or 0)
  end
  print(("| %s | %.0f | %.1fx |"):format(job[1], cells * 8e-6, (support.peak_megabytes() - before) / (cells * 8e-6)))
end

if arg[2] == "--memory-of" then
  return memory_of(tonumber(arg[3]))
end
for _, section in ipairs { { "tall", tall }, { "wide", wide } } do
  if wanted[section[1]] then
    section[2]()
  end
end
if wanted.memory then
  print "\n| Job on 1,000,000 rows | Data, MB | Peak memory |\n|---|---|---|"
  for k = 1, 6 do
    io.write((support.run(("%s %s . --memory-of %d"):format(support.quote(arg[-1]), support.quote(arg[0]), k))))
  end
end
