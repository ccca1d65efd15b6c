-- The files of this folder. The default method is the first that fits the model and takes every option given.
return { "mle", "partial", "profile", "blend", "ridge", "gmifs", "em", "forest", "boost" }
