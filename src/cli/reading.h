/* The flags that say how a file is read. */
#ifndef LEHR_CLI_READING_H
#define LEHR_CLI_READING_H

#include "cli/command.h"

/* Rows for a command's table of flags. It words --format and --columns itself. */
// clang-format off
#define CLI_ENCODING_FLAG \
    {"encoding", "NAME", "The file's encoding, such as windows-1252 or utf-16 (default: UTF-8)"}
#define CLI_TABLE_FLAGS \
    {"header", "yes|no|LINE", "Whether a table has a header, or on which line"}, \
    {"separator", "SIGN", "What separates a table's cells: one character, tab or blanks"}, \
    CLI_ENCODING_FLAG
// clang-format on

static inline lehr_reading cli_reading(const cli_call *call) {
    return (lehr_reading){.format = cli_flag(call, "format"),
                          .columns = cli_flag(call, "columns"),
                          .header = cli_flag(call, "header"),
                          .separator = cli_flag(call, "separator"),
                          .encoding = cli_flag(call, "encoding")};
}

#endif
