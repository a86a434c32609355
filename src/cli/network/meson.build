cli_sources += files('commands.c', 'predict.c', 'train.c')
