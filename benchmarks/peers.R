# Rscript peers.R PACKAGE INPUT.csv PENALTY OUTPUT.csv
# Prints the package's version and the median time of its fit, and writes what it found.
args <- commandArgs(trailingOnly = TRUE)
package <- args[1]
if (!suppressMessages(suppressWarnings(require(package, character.only = TRUE)))) quit(status = 3)
X <- as.matrix(read.csv(args[2], header = FALSE))
penalty <- as.numeric(args[3])
if (package == "ergm") graph <- network::network(X, directed = FALSE)

fit <- switch(package,
  huge = function() huge(X, lambda = penalty, method = "mb", verbose = FALSE)$beta[[1]],
  glasso = function() glasso(cor(X), penalty, approx = TRUE, penalize.diagonal = FALSE)$wi,
  space = function() space.joint(scale(X), lam1 = penalty * (nrow(X) - 1), iter = 3)$ParCor,
  ergm = function() coef(suppressMessages(ergm(graph ~ edges + sociality)))
)

times <- c()
while (sum(times) < 2) {
  start <- Sys.time()
  result <- fit()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
if (package != "ergm") result <- which(as.matrix(result) != 0, arr.ind = TRUE) - 1
write.table(result, args[4], sep = ",", row.names = FALSE, col.names = FALSE)
cat("\n", as.character(packageVersion(package)), median(times), "\n")
