return require "plateau.model.baselines.accelerated"
