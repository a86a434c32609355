/* Edges in the order of their part in recent contradictions (VSIDS: Moskewicz et al., 2001). */
#ifndef LEHR_CYCLE_ACTIVITY_H
#define LEHR_CYCLE_ACTIVITY_H

#include <lehr/random.h>
#include <stdbool.h>

typedef struct lehr_activity {
    double *scores, bump;
    int32_t *heap, *place; /* the most active first; and each edge's place there, or -1 */
    int32_t edges, size;
} lehr_activity;

/* Holds all edges, in a random order. False if out of memory; free it either way. */
bool lehr_activity_init(lehr_activity *self, int32_t edges, lehr_random *random);
void lehr_activity_free(lehr_activity *self);

/* Puts an edge back, unless it is there. */
void lehr_activity_offer(lehr_activity *self, int32_t edge);
int32_t lehr_activity_take(lehr_activity *self);

void lehr_activity_bump(lehr_activity *self, int32_t edge);
/* After each contradiction, so that later ones count for more. */
void lehr_activity_decay(lehr_activity *self);

#endif
