# make bench-coverage [ONLY="curves cox"] [CELLS=pattern] [REPLICATES=1000]   the tables of docs/benchmarks/coverage.md

COVERAGE_FILES = $(if $(ONLY),$(ONLY:%=tests/bench/coverage/%.lua),$(sort $(wildcard tests/bench/coverage/*.lua)))

.PHONY: bench-coverage
bench-coverage: all
	@$(BUILD)/plateau tests/bench/coverage.lua $(or $(REPLICATES),1000) '$(or $(CELLS),.)' $(COVERAGE_FILES)
