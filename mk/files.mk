# make bench-files [SECTIONS=tall|wide|large]   the table of docs/benchmarks/files.md

.PHONY: bench-files
bench-files: all
	@$(BUILD)/plateau tests/bench/read.lua $(BUILD)/bench $(SECTIONS)
