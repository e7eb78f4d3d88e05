-- Mergers depend on timing, so this checks what they must conserve, and the forces on some of the bodies that are left.
local compare = require("sbl.applications.serial.compare")
local generator = require("sbl.applications.random")

local SAMPLED_BODIES = 32

---@param collision sbl.Application
---@param run sbl.Simulation
return function(collision, run)
  local Body, rules, mass, fingerprint = collision.classes[1], collision.rules, 0, 0
  for number = 0, run.size - 1 do
    local random = generator(run.seed, number)
    fingerprint = fingerprint + (random:next() >> 32)
    mass = mass + rules.MOST_MASS * (1 + random:unit()) / 2
  end
  run.heap:each(Body, collision.attract)
  local left = {}
  for _, field in ipairs({"x", "y", "fx", "fy", "mass", "parts", "fingerprint"}) do
    left[field] = run.heap:column(Body, field):totable()
  end
  local parts, left_mass = 0, 0
  for k in ipairs(left.x) do
    parts, left_mass, fingerprint = parts + left.parts[k], left_mass + left.mass[k], fingerprint - left.fingerprint[k]
  end
  compare.expect(parts == run.size, "the bodies are made of %d, not %d", parts, run.size)
  compare.expect(fingerprint % (1 << 32) == 0, "a body was lost, and another doubled")
  compare.expect(math.abs(left_mass - mass) <= 1e-5 * mass, "the mass went from %g to %g", mass, left_mass)

  for k = 1, #left.x, #left.x // SAMPLED_BODIES + 1 do
    local fx, fy, scale = 0, 0, 0
    for j in ipairs(left.x) do
      local dx, dy = left.x[j] - left.x[k], left.y[j] - left.y[k]
      local distance = math.sqrt(dx * dx + dy * dy)
      if distance > 0 then
        local force = rules.GRAVITY * left.mass[k] * left.mass[j] / (distance * distance + rules.SOFTENING)
        fx, fy, scale = fx + force * dx / distance, fy + force * dy / distance, scale + force
      end
    end
    compare.expect(math.abs(fx - left.fx[k]) + math.abs(fy - left.fy[k]) <= 1e-5 * scale,
      "a force is (%g, %g), and a serial sum gives (%g, %g)", left.fx[k], left.fy[k], fx, fy)
  end
end
