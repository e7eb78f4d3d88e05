sbl.spatter.run{kernel = "multigather", pattern = "0,2", pattern_gather = "1,0", count = 9, nruns = 1, verify = true}
sbl.spatter.run{sparsity = 2, length = 9, nruns = 1, verify = true}
sbl.bandwidth{bytes = 4096, nruns = 1}
