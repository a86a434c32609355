executable('custom', 'custom.c', dependencies: [gsl, lehr_private])
