#!/bin/sh
# Stands in for a simulation: reads k and tau, and prints the value to minimise.
exec awk '{ printf "%.17g\n", ($1 - 0.3) ^ 2 + (log($2) - 2) ^ 2 }'
