return { LEAST_CURE = require("plateau.model.diagnosis").LEAST_CURE } -- OLD
