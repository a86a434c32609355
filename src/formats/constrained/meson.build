library_sources += files(
  'clauses.c',
  'lp.c',
  'lp_slips.c',
  'lp_words.c',
  'model_file.c',
  'mps.c',
  'mps_fields.c',
  'opb.c',
  'reader.c',
  'solution_file.c',
)
