/* A chain's default search. The moves share the record, and the one that has been setting records
 * gets more of the evaluations. */
#ifndef LEHR_FUNCTION_SEARCH_H
#define LEHR_FUNCTION_SEARCH_H

#include "models/function/chain.h"

/* The chain's probe, walk and lanes' polishes are laid out already. */
void lehr_function_search_lay_out(lehr_function_chain *chain, lehr_arena *arena);
/* Begins from the record, if there is one. One that the user gave is polished first. */
void lehr_function_search_begin(lehr_function_chain *chain, bool given);
/* Runs until the probe stops. */
void lehr_function_search_advance(lehr_function_chain *chain);
/* Takes in another chain's state, and if `adopt`, as the record. */
void lehr_function_search_receive(lehr_function_chain *chain, const double *state, lehr_score score,
                                  bool adopt);
double lehr_function_search_temperature(const lehr_function_chain *chain);
void lehr_function_search_archive(lehr_function_chain *chain, lehr_archive *archive);

#endif
