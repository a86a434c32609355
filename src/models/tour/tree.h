/* A balanced k-d tree (Bentley, 1990) over points in two or three dimensions. */
#ifndef LEHR_MODELS_TOUR_TREE_H
#define LEHR_MODELS_TOUR_TREE_H

#include "models/tour/neighbours.h"

typedef struct lehr_tree_point {
    double at[3];
    int32_t index; /* in the list that the tree was built from */
} lehr_tree_point;

typedef struct lehr_box {
    double low[3], high[3];
} lehr_box;

typedef struct lehr_tree {
    int32_t count;
    lehr_tree_point *points; /* leaf by leaf, so that near points mostly lie near each other */
    lehr_box *boxes;         /* box 1 holds all points; box i is halved into 2i and 2i + 1 */
} lehr_tree;

/* False if out of memory; free the tree either way. After a halt it is fit for no search. */
bool lehr_tree_build(lehr_tree *tree, const lehr_space *space, const int32_t *nodes, int32_t count,
                     lehr_helpers helpers, lehr_halt halt);
void lehr_tree_free(lehr_tree *tree);

/* Lists the points nearest to point `own`, by their places in the tree and squared distances. */
void lehr_tree_nearest(const lehr_tree *tree, int32_t own, lehr_candidates *list);
/* The nearest point inside a region that leaves out `own`, or -1. */
int32_t lehr_tree_nearest_in(const lehr_tree *tree, int32_t own, const lehr_box *region);

static inline bool lehr_box_holds(const lehr_box *box, const double *at) {
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= (at[axis] >= box->low[axis]) & (at[axis] <= box->high[axis]);
    return inside;
}

#endif
