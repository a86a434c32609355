library_sources += files('assemble.c', 'builder.c', 'problem.c')
library_sources += files('model.c')
