local runs = require("runs")
local support = require("support")

local can_run = runs.has_program("curl") and runs.has_program("python3") and runs.can_unpack()
local it = can_run and it or pending -- luacheck: ignore

local function with_site(source)
  local project = runs.project(source)
  support.shell([[mkdir -p site/MM/HB site/data m && printf '1 2\n2 3\n3 4\n' | gzip >site/data/votes.txt.gz
    printf '%%%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n' >m/m.mtx && echo other >m/m_b.mtx
    tar czf site/MM/HB/m.tar.gz m && echo '<!DOCTYPE html>' >site/data/portal.txt.gz && seq 9 >site/numbers
    echo Busy >site/data/busy.txt.gz]],
      project.folder)
  function project.serving(command)
    return support.shell(("SBL=$SBL python3 %s sh -c %s"):format(support.quote(support.root ..
      "/tests/support/serve.py"),
      support.quote(command)), project.folder)
  end
  return project
end

describe("a named input", function()
  it("is downloaded once, by any loader", function()
    local project = with_site([[
      print(sbl.sparse.load("suitesparse:HB/m"):sum(), sbl.graph.load(os.getenv("SITE") .. "/data/votes.txt.gz").edges)
      print(sbl.sweep{inputs = {"snap:votes", "suitesparse:HB/m"}, load = sbl.graph.load, isolate = true,
        run = function(_, graph) return {edges = graph.edges} end}:best("edges", {max = true}).input)]])
    local ran = project.serving('"$SBL" x.lua && "$SBL" x.lua')
    assert.equal(("5.0\t3\nsnap:votes\n"):rep(2), ran.out, ran.err)
    assert.equal("/MM/HB/m.tar.gz\n/data/votes.txt.gz\n", project.read("requests"))
  end)

  it("is kept whole or not at all", function()
    local project = with_site("sbl.fetch(arg[1])")
    for name, wanted in pairs({["snap:busy"] = 'but "Busy"',
      ["snap:none"] = "404; some sets", ["snap:portal"] = "web page",
      ["$SITE/cut/numbers"] = "cannot fetch", ["$SITE/unsized/numbers"] = "gave no length",
      ["$SITE/unsized/data/votes.txt.gz"] = "cut short", ["snap:votes#sha256=" .. ("0"):rep(64)] = "has the SHA-256",
      ["snap:../x"] = "should be snap:NAME", ["suitesparse:m"] = "GROUP/NAME",
        ["http://me:secret@127.0.0.1/x"] = ".netrc"}) do
      local ran = project.serving(('"$SBL" x.lua "%s"; find cache -type f'):format(name))
      support.contains(ran.err, wanted)
      assert.same({"", nil}, {ran.out, (ran.err:find("secret"))})
    end
  end)

  it("is tried again by a resumed sweep, if the server was busy", function()
    local project = with_site([[
      print(sbl.sweep{inputs = {"snap:votes"}, load = sbl.graph.load, keep_going = true, run = count}[1].status)]])
    local ran = project.serving('touch busy; "$SBL" --out run x.lua; rm busy; "$SBL" --out run --resume x.lua')
    assert.equal("error\nok\n", ran.out, ran.err)
  end)

  it("does not replay a remembered URL without its secrets", function()
    for _, url in ipairs({"https://me:word@example.org/a", "https://example.org/a?token=word"}) do
      local project = require("runs").project(("print(sbl.remember('url', function() return {%q} end)[1])"):format(url))
      assert.equal(url .. "\n", project.output("--out run x.lua"))
      project.refuses("--out run --resume x.lua", "outside sbl.remember")
    end
  end)

  it("leaves no password or token in anything that is written", function()
    local project = with_site([[
      local mirror = "https://me:hunter2@127.0.0.1:1/x?key=hunter2"
      local rows = sbl.sweep{inputs = arg, load = sbl.graph.load, axes = {{from = {mirror}}}, keep_going = true,
        run = count}
      for _, ending in ipairs{"csv", "json", "md", "tex"} do rows:save(sbl.out("r." .. ending)) end
      rows:plot{kind = "bar", x = "input", y = "seconds", title = mirror, file = sbl.out("r.svg")}
      print(rows)
      for _, row in ipairs(rows) do io.write(row.status, " ") end]])
    local ran = project.serving([[export SBL_SNAP_URL="$(echo $SITE | sed 's|//|//me:hunter2@|')/data?t=hunter2"
      for _ in 1 2; do
        "$SBL" --out run --resume x.lua snap:votes snap:none "$SITE/data/votes.txt.gz?v=1&X-Sig=hunter2" \
          "$SITE/none?token=hunter2" "http://me:hun/ter2@127.0.0.1/x"
      done; "$SBL" report run; grep -rl 'ter2' run cache]])
    support.contains(ran.out, "ok error ok error error run/report.html\n")
    assert.same({"run/report.html\n", 2}, {ran.out:match("%S+\n$"), project.calls(),
      ((ran.out .. ran.err):find("ter2"))})
  end)

  it("is held against its checksum, in the cache too", function()
    local project = with_site("print(sbl.graph.load('snap:votes#sha256=' .. arg[1]).edges)")
    local ran = project.serving([[sum=$(sha256sum <site/data/votes.txt.gz | cut -c-64); "$SBL" x.lua $sum
      echo 1 2 | tee cache/inputs/*/*; "$SBL" x.lua $sum]])
    assert.equal("3\n1 2\n", ran.out)
    support.contains(ran.err, "delete it")
  end)
end)
