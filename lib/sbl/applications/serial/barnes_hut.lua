-- Barnes-Hut by recursion, with a new tree at each step. The bodies' places fix the tree, so the two must agree.
local compare = require("sbl.applications.serial.compare")
local generator = require("sbl.applications.random")

---@param bodies table[]
---@param left number
---@param top number
---@param side number
---@return table quad
local function build(bodies, left, top, side)
  local quad, half = {left = left, top = top, side = side, mass = 0, x = 0, y = 0, quads = 1}, side / 2
  local quarters = {{}, {}, {}, {}}
  for _, body in ipairs(bodies) do
    table.insert(quarters[(body.x < left + half and 1 or 2) + (body.y < top + half and 0 or 2)], body)
    quad.mass, quad.x, quad.y = quad.mass + body.mass, quad.x + body.mass * body.x, quad.y + body.mass * body.y
  end
  quad.x, quad.y = quad.x / quad.mass, quad.y / quad.mass
  for k, inside in ipairs(quarters) do
    local child = inside[2] and build(inside, left + (k - 1) % 2 * half, top + (k - 1) // 2 * half, half) or inside[1]
    quad[#quad + 1], quad.quads = child, quad.quads + (child and child.quads or 0)
  end
  return quad
end

---@param rules table<string, number>
---@param quad table
---@param body table
local function pull(rules, quad, body)
  for _, node in ipairs(quad) do
    local dx, dy = node.x - body.x, node.y - body.y
    local distance = math.sqrt(dx * dx + dy * dy)
    if node.side and (distance <= rules.NEAR or body.x >= node.left and body.x < node.left + node.side and
      body.y >= node.top and body.y < node.top + node.side) then
      pull(rules, node, body)
    elseif node ~= body then
      local force = rules.GRAVITY * body.mass * node.mass / (distance * distance + rules.SOFTENING)
      body.fx, body.fy = body.fx + force * dx / distance, body.fy + force * dy / distance
    end
  end
end

---@param barnes_hut sbl.Application
---@param run sbl.Simulation
return function(barnes_hut, run)
  local rules, bodies, by_number, strongest = barnes_hut.rules, {}, {}, 0
  for number = 0, run.size - 1 do
    local random, body = generator(run.seed, number), {fx = 0, fy = 0}
    for _, axis in ipairs({"x", "y"}) do body[axis] = 1.98 * random:unit() - 0.99 end
    for _, axis in ipairs({"vx", "vy"}) do body[axis] = (random:unit() - 0.5) / 1000 end
    body.mass = rules.MOST_MASS * (1 + random:unit()) / 2
    bodies[number + 1], by_number[number] = body, body
  end
  local tree = build(bodies, -1, -1, 2)
  for _ = 1, run.steps do
    for _, body in ipairs(bodies) do
      body.fx, body.fy = 0, 0
      pull(rules, tree, body)
      strongest = math.max(strongest, math.abs(body.fx), math.abs(body.fy))
    end
    for _, body in ipairs(bodies) do
      for axis, speed in pairs{x = "vx", y = "vy"} do
        body[speed] = body[speed] + body["f" .. axis] * rules.DT / body.mass
        local free = body[axis] + body[speed] * rules.DT
        body[axis] = math.min(math.max(free, -1), rules.EDGE)
        if body[axis] ~= free then body[speed] = -body[speed] end
      end
    end
    tree = build(bodies, -1, -1, 2)
  end
  local _, Body, Quad = table.unpack(barnes_hut.classes)
  compare.objects(run.heap, Body, "number", by_number, {x = 1e-9, y = 1e-9, fx = 1e-7 * strongest,
    fy = 1e-7 * strongest})
  local quads = #run.heap:column(Quad, "depth")
  compare.expect(quads == tree.quads, "the tree has %d quads, and a serial run's has %d", quads, tree.quads)
end
