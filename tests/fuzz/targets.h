/* Every way that bytes from outside reach lehr. A target may refuse its input, but must not crash,
 * leak or hang. `./dev fuzz NAME` searches, and test_findings.c replays what it has found. */
#ifndef LEHR_TESTS_FUZZ_TARGETS_H
#define LEHR_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs the target whose name begins `name`, up to any dash. False if there is none. */
bool fuzz(const char *name, const uint8_t *bytes, size_t size);

#endif
