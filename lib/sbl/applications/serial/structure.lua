-- The mesh as a list of springs, which add their forces to their ends.
local compare = require("sbl.applications.serial.compare")

---@param spring table
---@return number
local function span(spring)
  return math.sqrt((spring.a.x - spring.b.x) ^ 2 + (spring.a.y - spring.b.y) ^ 2)
end

---@param structure sbl.Application
---@param run sbl.Simulation
return function(structure, run)
  local rules, mesh, joints, springs = structure.rules, structure.mesh(run.size, run.seed), {}, {}
  for number = 0, run.size - 1 do
    local x, y, vx, vy = table.unpack(mesh.states, 4 * number + 1, 4 * number + 4)
    joints[number] = {number = number, x = x, y = y, vx = vx, vy = vy, degree = 0, is_mass = number < mesh.masses}
  end
  for k, stiffness in ipairs(mesh.stiffness) do
    local spring = {a = joints[mesh.ties[4 * k - 3]], b = joints[mesh.ties[4 * k - 1]], stiffness = stiffness,
      force = 0}
    spring.length, spring.a.degree, spring.b.degree = span(spring), spring.a.degree + 1, spring.b.degree + 1
    springs[k - 1] = spring
  end
  local function remove(number)
    for _, joint in ipairs({springs[number].a, springs[number].b}) do
      joint.degree = joint.degree - 1
      if joint.degree == 0 then joints[joint.number] = nil end
    end
    springs[number] = nil
  end
  local function drift(is_mass)
    for _, joint in pairs(joints) do
      if joint.is_mass == is_mass then
        joint.x, joint.y = joint.x + joint.vx * rules.DT, joint.y + joint.vy * rules.DT
      end
    end
  end
  local function push(joint, toward, gain)
    if not joint.is_mass then return end
    joint.vx, joint.vy = joint.vx + gain * (toward.x - joint.x), joint.vy + gain * (toward.y - joint.y)
  end

  for _ = 1, run.steps do
    drift(false)
    for _ = 1, rules.ROUNDS do
      for number, spring in pairs(springs) do
        local length = span(spring)
        spring.force = spring.stiffness * math.max(length - spring.length, 0)
        if spring.force > rules.MOST_FORCE then
          remove(number)
        else
          push(spring.a, spring.b, spring.force / length * rules.DT / rules.MASS)
          push(spring.b, spring.a, spring.force / length * rules.DT / rules.MASS)
        end
      end
      drift(true)
    end
    local is_held = {}
    for _, joint in pairs(joints) do is_held[joint] = not joint.is_mass end
    repeat
      local has_spread = false
      for _, spring in pairs(springs) do
        if is_held[spring.a] ~= is_held[spring.b] then
          is_held[spring.a], is_held[spring.b], has_spread = true, true, true
        end
      end
    until not has_spread
    for number, spring in pairs(springs) do
      if not is_held[spring.a] then remove(number) end
    end
  end
  compare.objects(run.heap, structure.classes[1], "number", joints, {x = 1e-6, y = 1e-6, degree = 0})
  compare.objects(run.heap, structure.classes[5], "number", springs, {force = 1e-5})
end
