executable('siman', 'siman.c', dependencies: [gsl, lehr_private])
