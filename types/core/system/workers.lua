---@meta

---@class plateau.core
local core = {}

---Runs jobs 1 to count in forked processes, which hand back nothing: a job writes its result to a file.
---An error in a job, in `finished` or from Ctrl-C ends every worker and is raised.
---@param count integer
---@param workers integer 0 means one for each core
---@param work fun(job: integer) runs in a worker
---@param finished fun(job: integer, death: string?) runs here; `death` says how the worker died during the job
function core.share_out(count, workers, work, finished) end
