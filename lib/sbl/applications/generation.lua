-- A rule of the Generations family, in which a dead cell lingers. It bursts outward from a soup in the middle.
return require("sbl.applications.automaton"){survives = {0, 2, 3, 5, 6, 7, 8}, born = {3, 4, 6, 8}, lingers = 255,
  density = 0.5, margin = 0.375, size = 5000, steps = 25000}
