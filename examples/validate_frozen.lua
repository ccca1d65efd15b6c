-- Fits a model to one AML cohort, and validates it, frozen, in another.
local plateau = require "plateau"

local folder = (os.getenv "PLATEAU_SHARED" or "../shared") .. "/data/aml/"
local outcome = { time = "cryr", event = "relapse.death" }
local train = plateau.read(folder .. "train.csv"):stset(outcome)
local test = plateau.read(folder .. "test.csv"):stset(outcome)

local model = plateau.fit(train, { candidates = "ENSG*" })
print(plateau.validate(model, test))
