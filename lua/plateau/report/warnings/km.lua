return {
  thin_start = "In {group}, events up to time {time:%.4g} fall among the few who had entered by then, and weigh on "
    .. "the whole curve. Start it later with `plateau.landmark`.",
  erratic = "In {group}, net survival after {time:%.3g} hangs on a few very old patients and is erratic, so the "
    .. "plateau and the median go no further.",
  no_interval_test = "There is no log-rank test for events in intervals with sampling weights; fit a model instead.",
  no_net_test = "The log-rank test would compare all deaths, not excess ones, so there is none; fit a model instead.",
  no_gray_test = "Gray's test takes no late entry or weights, so only the event's own hazard is compared.",
}
