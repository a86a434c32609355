# One run of GenSA. Arguments: the two libraries, the shape, then the numbers read below.
# Prints its CPU seconds, its calls, and the call that met the target (or 0).
suppressMessages(library(GenSA))
words <- commandArgs(trailingOnly = TRUE)
bridge <- dyn.load(words[1])
numbers <- scan(file("stdin"), quiet = TRUE)
n <- numbers[1]
target <- numbers[4]
optimum <- head(numbers[-(1:6)], n)
rotation <- numbers[-(1:(6 + n))]
value <- bridge$value$address
objective <- compiler::cmpfun(function(x) .Call(value, x))

run <- function(calls) {
  .Call(bridge$choose, words[2:3], optimum, rotation, target)
  GenSA(NULL, objective, rep(numbers[2], n), rep(numbers[3], n), control = list(
    max.call = calls, maxit = 1e6, threshold.stop = target, seed = -numbers[6], trace.mat = FALSE
  ))
}
invisible(run(100)) # loads and compiles what a first call needs
set.seed(numbers[6])
began <- .Call(bridge$seconds)
invisible(run(numbers[5]))
cat(.Call(bridge$seconds) - began, .Call(bridge$calls), .Call(bridge$reached), "\n")
