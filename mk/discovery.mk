# make bench-discovery [SECTIONS="real null hard tail parts broad outcomes sets effects seeds speed"]
# gives the tables of docs/benchmarks/discovery.md.

.PHONY: bench-discovery
bench-discovery: all
	@$(BUILD)/plateau tests/bench/discovery.lua $(SECTIONS)
