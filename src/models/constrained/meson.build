library_sources += files('assemble.c', 'builder.c', 'problem.c', 'quadratic.c')
subdir('presolve')
library_sources += files('model.c')
