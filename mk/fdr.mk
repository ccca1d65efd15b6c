# make bench-fdr [CELLS="paper-1.0 aml"]   the tables of docs/selection.md; cells already in build/fdr are kept

.PHONY: bench-fdr
bench-fdr: all
	@mkdir -p $(BUILD)/fdr
	@$(BUILD)/plateau tests/bench/fdr.lua $(BUILD)/fdr $(CELLS)
