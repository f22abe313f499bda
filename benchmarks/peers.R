# Rscript peers.R PACKAGE PENALTY SECONDS INPUT.csv...
# Fits each input for at least SECONDS. Writes the median time, then what it found, to INPUT.csv.out.
args <- commandArgs(trailingOnly = TRUE)
package <- args[1]
if (!suppressMessages(suppressWarnings(require(package, character.only = TRUE)))) quit(status = 3)
penalty <- as.numeric(args[2])

fit <- switch(package,
  huge = function() huge(X, lambda = penalty, method = "mb", verbose = FALSE)$beta[[1]],
  glasso = function() glasso(cor(X), penalty, approx = TRUE, penalize.diagonal = FALSE)$wi,
  space = function() space.joint(scale(X), lam1 = penalty * (nrow(X) - 1), iter = 3)$ParCor,
  ergm = function() coef(suppressMessages(ergm(graph ~ edges + sociality))),
  SILGGM = function() {
    calls <- SILGGM(X, global = TRUE, alpha = 0.1)$global_decision[[1]]
    calls * upper.tri(calls)
  },
  CSCORE = function() {
    p_values <- suppressMessages(CSCORE_IRLS_cpp(X, rowSums(X)))$p_value
    calls <- upper.tri(p_values)
    calls[calls] <- p.adjust(p_values[calls], "BH") <= 0.1
    calls & !is.na(calls)
  },
  GeneNet = function() {
    estimate <- ggm.estimate.pcor(X, verbose = FALSE)
    calls <- matrix(0, ncol(X), ncol(X))
    # It fails where it shrinks every partial correlation to zero, which is to call none.
    tests <- try(network.test.edges(estimate, plot = FALSE, verbose = FALSE), silent = TRUE)
    if (is.data.frame(tests)) calls[as.matrix(tests[tests$qval <= 0.1, c("node1", "node2")])] <- 1
    calls
  }
)

for (input in args[-(1:3)]) {
  X <- as.matrix(read.csv(input, header = FALSE))
  if (package == "ergm") graph <- network::network(X, directed = FALSE)
  times <- c()
  while (sum(times) <= as.numeric(args[3])) {
    start <- Sys.time()
    result <- suppressWarnings(fit())
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  if (package != "ergm") result <- t(which(as.matrix(result) != 0, arr.ind = TRUE) - 1)
  writeLines(as.character(c(median(times), result)), paste0(input, ".out"))
}
cat("\n", as.character(packageVersion(package)), "\n")
