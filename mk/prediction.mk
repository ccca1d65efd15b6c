# The tables of docs/benchmarks/prediction.md. The peers need R with survival, glmnet and ranger.
# make bench-prediction   make bench-prediction-simulated [CELLS=pattern]   make bench-prediction-speed [CELLS=pattern]

PREDICTION = $(BUILD)/plateau tests/bench/prediction

.PHONY: bench-prediction bench-prediction-simulated bench-prediction-speed
bench-prediction: all
	@mkdir -p $(BUILD)/prediction
	@$(PREDICTION)/real.lua $(BUILD)/prediction

bench-prediction-simulated: all
	@$(PREDICTION)/simulated.lua '$(or $(CELLS),.)' $(REPLICATES)

bench-prediction-speed: all
	@mkdir -p $(BUILD)/prediction
	@$(PREDICTION)/speed.lua $(BUILD)/prediction '$(or $(CELLS),.)'
