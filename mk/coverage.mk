# make bench-coverage   the coverage of every interval and the size of every test; see docs/benchmarks/coverage.md
# make bench-cells [ONLY="curves cox"] [CELLS=pattern] [REPLICATES=1000]   those of tests/bench/coverage alone
# make bench-power      the power that a plan promises, against simulated trials

COVERAGE_FILES = $(if $(ONLY),$(ONLY:%=tests/bench/coverage/%.lua),$(sort $(wildcard tests/bench/coverage/*.lua)))

.PHONY: bench-coverage bench-cells bench-power
bench-coverage: bench-cells bench-power

bench-cells: all
	@$(BUILD)/plateau tests/bench/coverage.lua $(or $(REPLICATES),1000) '$(or $(CELLS),.)' $(COVERAGE_FILES)

bench-power: all
	@$(BUILD)/plateau tests/bench/power.lua $(REPLICATES)
