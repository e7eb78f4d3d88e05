-- Conway's rule, from a random soup.
return require("sbl.applications.automaton"){survives = {2, 3}, born = {3}, lingers = 0, density = 0.3, margin = 0,
  size = 2048, steps = 1000}
