-- What scan and discover claim, measured, as Markdown tables:
--   plateau discovery.lua [SECTION...]
-- Each section is a file in discovery/. SHARE=0.1 runs a tenth of the replicates, and ONLY=TEXT the rows so named.
local SECTIONS = { "real", "null", "hard", "tail", "parts", "broad", "outcomes", "sets", "effects", "seeds", "speed" }

for _, name in ipairs(arg[1] and arg or SECTIONS) do
  require("tests.bench.discovery." .. name)
end
