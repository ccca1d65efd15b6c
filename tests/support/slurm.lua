-- A private one-node Slurm on the loopback address, for any user.
local support = require "support"

local slurm = {}

local CONFIGURATION = [[
ClusterName=plateau
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=$port
SlurmdPort=$nodeport
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
MaxArraySize=$array_limit
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=test Nodes=localhost Default=YES State=UP
]]

-- The local addresses of the TCP sockets in use, as the kernel lists them, by port.
local function sockets(only_listening)
  local addresses = {}
  for address, port, state in support.run("cat /proc/net/tcp /proc/net/tcp6"):gmatch "%d+: (%x+):(%x+) %S+ (%x+)" do
    if state == "0A" or not only_listening then
      addresses[tonumber(port, 16)] = address
    end
  end
  return addresses
end

function slurm.is_installed()
  return select(2, support.run "PATH=$PATH:/usr/sbin; command -v slurmctld && command -v slurmd && command -v munged")
    == 0
end

-- Waits for a condition, and fails with its description after a minute.
function slurm.await(what, condition)
  for _ = 1, 600 do
    if condition() then
      return
    end
    os.execute "sleep 0.1"
  end
  error("gave up waiting for " .. what)
end

local Cluster = {}
Cluster.__index = Cluster

-- Runs a shell command against this cluster and no other, even inside a job of a real one.
function Cluster:run(command)
  local clean = "unset $(env | sed -nE 's/^((SLURM|SBATCH|SQUEUE|SCANCEL|SINFO)_[A-Z_0-9]*)=.*/\\1/p'); "
  return support.run(("%sexport SLURM_CONF=%s/slurm.conf PATH=$PATH:/usr/sbin; %s"):format(clean, self.home, command))
end

function Cluster:launch(name, arguments)
  local pid = self:run(("%s %s >%s/%s.log 2>&1 </dev/null & echo $!"):format(name, arguments, self.home, name))
  table.insert(self.daemons, 1, (assert(pid:match "^%d+", pid)))
end

function Cluster:addresses()
  local listening = sockets(true)
  return { listening[self.port], listening[self.port + 1] }
end

function Cluster:stop()
  if self.ready then
    self:run "scancel --partition=test"
    pcall(slurm.await, "the jobs to end", function()
      return self:run "squeue --noheader" == ""
    end)
  end
  for _, pid in ipairs(self.daemons) do
    self:run("kill -KILL " .. pid)
  end
  self.daemons, self.ready = {}, false
end

function Cluster:start()
  local home = self.home
  self:run(("cd %s && mkdir state spool && umask 077 && head -c 128 /dev/urandom >munge.key"):format(home))
  local paths = "--key-file=$/munge.key --socket=$/munge.socket --pid-file=$/munge.pid --seed-file=$/munge.seed"
  self:launch("munged", "--foreground --force " .. paths:gsub("%$", home))
  slurm.await("munged", function()
    return select(2, self:run(("munge --no-input --socket=%s/munge.socket"):format(home))) == 0
  end)
  self:launch("slurmctld", "-D")
  self:launch("slurmd", "-D -N localhost")
  local started, problem = pcall(slurm.await, "the node", function()
    return self:addresses()[1] and self:run "sinfo --noheader --format=%T" == "idle\n"
  end)
  assert(started, ("%s\n%s"):format(problem, self:run(("tail %s/*.log"):format(home))))
  self.ready = true
end

-- A cluster that is configured, but not yet started.
function slurm.new(array_limit)
  local taken, port = sockets(false), 20000 + 2 * (tonumber((support.run "echo $$")) % 5000)
  while taken[port] or taken[port + 1] do
    port = port + 2
  end
  local user = support.run("id -un"):match "%S+"
  local cluster = { home = support.folder(), port = port, nodeport = port + 1, user = user, array_limit = array_limit }
  support.write_file(cluster.home .. "/slurm.conf", (CONFIGURATION:gsub("%$([%a_]+)", cluster)))
  cluster.daemons = {}
  return setmetatable(cluster, Cluster)
end

return slurm
