-- Frames with all their methods.

local frame = require "plateau.data.frame"

frame.Frame.stset = require("plateau.data.outcome").stset

return frame
