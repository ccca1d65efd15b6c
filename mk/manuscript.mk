# make bench-manuscript   the table of docs/benchmarks/manuscript.md

.PHONY: bench-manuscript
bench-manuscript: all
	@$(BUILD)/plateau tests/bench/manuscript.lua $(BUILD)/bench/manuscript
