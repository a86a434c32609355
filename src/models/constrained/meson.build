library_sources += files('assemble.c', 'builder.c', 'problem.c')
subdir('presolve')
library_sources += files('model.c')
