# make bench-discovery [SECTIONS="real null hard tail parts sets effects seeds speed"]   the tables of docs/discovery.md

.PHONY: bench-discovery
bench-discovery: all
	@$(BUILD)/plateau tests/bench/discovery.lua $(SECTIONS)
