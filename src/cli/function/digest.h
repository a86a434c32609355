/* Digests that tell whether data or code have changed since a checkpoint or a log: FNV-1a. */
#ifndef LEHR_CLI_DIGEST_H
#define LEHR_CLI_DIGEST_H

#include <stdio.h>

typedef unsigned long long cli_digest;

#define CLI_EMPTY_DIGEST 0xcbf29ce484222325ULL

static inline cli_digest cli_digest_bytes(cli_digest digest, const void *bytes, size_t size) {
    const cli_digest prime = 0x100000001b3ULL;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * prime;
    return digest;
}

/* A file that cannot be read adds nothing. */
static inline cli_digest cli_digest_file(cli_digest digest, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return digest;
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        digest = cli_digest_bytes(digest, block, size);
    fclose(file);
    return digest;
}

#endif
