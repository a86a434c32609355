/* The kernel at AVX-512's width but without its instructions, so that any processor tests it. */
#pragma GCC diagnostic ignored "-Wpsabi"
#define LEHR_VECTOR_BYTES 64
#define LEHR_TARGET wide
#include "models/spins/rows_kernel.c" // NOLINT(bugprone-suspicious-include)
