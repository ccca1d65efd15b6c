-- The files of this folder. The default method is the first that fits the model and takes every option given.
return { "mle", "profile", "gmifs", "em", "blend", "ridge" }
