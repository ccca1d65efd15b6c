std = "lua54"
max_line_length = 120
exclude_files = { "build", ".tools" }
files["tests"] = { std = "+busted" }
files["types"] = { unused_args = false, ignore = { "241" } }
-- A <close> variable is used by going out of scope.
ignore = { "211/_.*" }
