# make bench-coverage   the coverage of every interval and the size of every test; see docs/benchmarks/coverage.md
# make bench-cells [ONLY="curves cox"] [CELLS=pattern] [REPLICATES=1000]   those of tests/bench/coverage alone
# make bench-power      the power that a plan promises, against simulated trials
# make bench-survival [ROWS="100000 1000000"]   the timings of docs/benchmarks/survival.md

COVERAGE_FILES = $(if $(ONLY),$(ONLY:%=tests/bench/coverage/%.lua),$(sort $(wildcard tests/bench/coverage/*.lua)))

.PHONY: bench-coverage bench-cells bench-power bench-survival
bench-coverage: bench-cells bench-power

bench-cells: all
	@$(BUILD)/plateau tests/bench/coverage.lua $(or $(REPLICATES),1000) '$(or $(CELLS),.)' $(COVERAGE_FILES)

bench-power: all
	@$(BUILD)/plateau tests/bench/power.lua $(REPLICATES)

bench-survival: all
	@$(BUILD)/plateau tests/bench/survival.lua $(BUILD)/bench $(ROWS)
