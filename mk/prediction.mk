# The tables of docs/benchmarks/prediction.md. The peers need R with survival, glmnet and ranger.
# make bench-prediction, and with [CELLS=pattern] bench-prediction-simulated, -selection and -speed

PREDICTION = $(BUILD)/plateau tests/bench/prediction

.PHONY: bench-prediction bench-prediction-selection bench-prediction-simulated bench-prediction-speed
bench-prediction: all
	@mkdir -p $(BUILD)/prediction
	@$(PREDICTION)/real.lua $(BUILD)/prediction

bench-prediction-simulated: all
	@$(PREDICTION)/simulated.lua '$(or $(CELLS),.)' $(REPLICATES)

bench-prediction-selection: all
	@$(PREDICTION)/selection.lua '$(or $(CELLS),.)' $(REPLICATES)

bench-prediction-speed: all
	@mkdir -p $(BUILD)/prediction
	@$(PREDICTION)/speed.lua $(BUILD)/prediction '$(or $(CELLS),.)'
