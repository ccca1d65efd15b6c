# make bench-fits [SECTIONS="peers growth"]   the timings of docs/benchmarks/fits.md; about two minutes.

.PHONY: bench-fits
bench-fits: all
	@$(BUILD)/plateau tests/bench/fits.lua $(SECTIONS)
