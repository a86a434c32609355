#include "cli/network/network.h"

#include "cli/reading.h"

#ifdef LEHR_HAVE_CSV
#define MISSING NULL
#else
#define MISSING "libcsv"
#endif

static const lehr_option_info TRAIN_FLAGS[] = {
    {"label", "COLUMN", "The column to predict (default: the last)"},
    {"ignore", "COLUMN", "A column that is no input; may be repeated"},
    {"hidden", "N,N,...", "Units in each hidden layer, or 0 for a linear model (default: 16)"},
    {"activation", "tanh|relu|step", "Of the hidden units (default: tanh)"},
    {"weights", "real|ternary", "Ternary weights are -1, 0 or 1, times a gain for each unit"},
    {"task", "auto|classify|regress", "With auto, words and a few whole numbers are classes"},
    {"holdout", "SHARE", "Share of the rows kept out of training, to be scored (default: 0.2)"},
    {"decay", "X", "Penalty on squared weights (default: from how noisy the labels look)"},
    {"columns", "A,B,...", "Read only these columns; NEW=OLD renames one"},
    CLI_TABLE_FLAGS,
    {0},
};

static const lehr_option_info PREDICT_FLAGS[] = {
    {"keep", "COLUMN", "Copy this column, such as an id, before the predictions; may be repeated"},
    {"output", "FILE", "Write the CSV here, and not to standard output"},
    {"columns", "A,B,...", "Read only these columns; NEW=OLD renames one"},
    CLI_TABLE_FLAGS,
    {0},
};

const cli_command cli_network_commands[] = {
    {
        .name = "train",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .summary = "Train a neural network on a CSV table",
        .details = "--output writes the model that lehr predict reads:\n"
                   "  lehr train iris.csv --label class --hidden 16 --output net.json",
        .flags = TRAIN_FLAGS,
        .objective = "loss",
        .missing = MISSING,
        .load = cli_train_load,
        .describe = cli_train_describe,
    },
    {
        .name = "predict",
        .operands = "MODEL FILE",
        .least = 2,
        .most = 2,
        .summary = "Apply a trained network to a CSV table",
        .details = "Columns are matched by name, and the result is CSV with a row for each row:\n"
                   "  lehr predict net.json new.csv",
        .flags = PREDICT_FLAGS,
        .missing = MISSING,
        .run = cli_predict,
    },
    {0},
};
