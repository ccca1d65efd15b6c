# make bench-margins, make bench-imputation [SHARE=0.1]   the tables of docs/benchmarks/effects.md

.PHONY: bench-margins bench-imputation
bench-margins: all
	@$(BUILD)/plateau tests/bench/effects/speed.lua

bench-imputation: all
	@$(BUILD)/plateau tests/bench/effects/imputation.lua

bench-coverage: bench-imputation
