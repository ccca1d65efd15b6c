return {
  few_events = "With under {count} events, the power is only a rough guide.",
  short_follow_up = "When follow-up ends, {percent:%.0f}% of the controls who are not cured are still event-free. The "
    .. "test then leans on the Weibull law, and its power is only a rough guide.",
}
