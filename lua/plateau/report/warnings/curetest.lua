return {
  competing = "Competing events count as censoring: cure means that the event's own hazard dies out, and the cure "
    .. "fraction is the share who would escape the event if nothing else removed them.",
  relative = "With background mortality, cure means that the excess hazard dies out.",
}
