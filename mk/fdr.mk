# make bench-fdr [CELLS="paper-1.0 aml"]   the tables of docs/benchmarks/selection.md; cells already in build/fdr are kept

.PHONY: bench-fdr
bench-fdr: all
	@mkdir -p $(BUILD)/fdr
	@$(BUILD)/plateau tests/bench/fdr.lua $(BUILD)/fdr $(CELLS)

# make bench-stability   how far the lists of two seeds overlap

.PHONY: bench-stability
bench-stability: all
	@$(BUILD)/plateau tests/bench/stability.lua
