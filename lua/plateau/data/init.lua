-- Frames with all their methods.

return require "plateau.data.frame"
