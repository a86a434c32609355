/* What a graph's shape says about how to anneal it, judged from a few of its sites. */
#ifndef LEHR_SPINS_SHAPE_H
#define LEHR_SPINS_SHAPE_H

#include "models/spins/graph.h"

/* How well merging can work, from 0 to 1: the share of a ball of sites that lies inside its
 * surface. It is near 0 in random graphs, where two states differ in one giant component, and
 * above a half in lattices. False if out of memory. */
bool lehr_locality(const lehr_graph *graph, double *locality);

/* Where sites have a few strong couplings among many weak ones, as when couplings fall off with
 * distance, a weight between the two kinds; otherwise 0. */
double lehr_weak_weight(const lehr_graph *graph);

/* The share of the squared weights at a site that is its field's, from 0 to 1. */
double lehr_field_share(const lehr_graph *graph);

/* Whether couplings are of one scale, without the heavy tails that sites of several scales give. */
bool lehr_has_one_scale(const lehr_graph *graph);

/* Whether a dense graph's couplings look independent, and their spread is not dwarfed by the
 * heaviest: no low rank, no blocks, no large constant. False if out of memory. */
bool lehr_looks_random(const lehr_graph *graph, bool *random);

#endif
