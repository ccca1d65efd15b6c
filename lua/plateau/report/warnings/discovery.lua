-- The words of the warnings of scan and discover; see base/warnings.lua.

local FORCE = 'If the samples were processed in batches or came from several centres, force that in: `batch = "NAME"`.'

return {
  untested = "Not tested, being constant or explained by the forced-in variables: {names}.",
  few_events = "With {events} events the tests hold their error rates, but only very strong effects can be found.",
  tracks_follow_up = "This looks like a batch effect. Component {component} of the genes, with {percent:%.0f}% of "
    .. "their variance, tracks the length of follow-up (p = {p:%.1e}), which biology does not explain. {consequence} "
    .. FORCE,
  and_outcome = "It tracks the outcome too, so the findings may reflect when or where samples were taken.",
  not_outcome = "It does not clearly track the outcome, so the findings may stand.",
  most_genes = "An estimated {percent:%.0f}% of all genes are associated with the outcome, many too weakly to be "
    .. "named, and so is component {component}, which they share. "
    .. "That is one broad signal, not many separate ones: a subtype, or a batch that "
    .. "tracks the outcome. "
    .. FORCE,
  explained = "'{variable}' explains {percent:%.0f}% of component {component}, which tracks the {tracks}. If it is a "
    .. 'batch, or a factor that is already known, force it in: `batch = "{variable}"`.',
  no_selection = "Genes were not tested given all the others: {cause}.",
  few_matched = "Only {matched} of the {genes} genes are in any gene set, so the pathways say little about the rest.",
  not_forced = "The second cohort lacks {names}, so its tests are not given what is missing.",
  same_patients = "{shared} of the second cohort's {n} patients have the same gene values as one in the first. "
    .. "They were left out, since they would confirm any finding.",
}
