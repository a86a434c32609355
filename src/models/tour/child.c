#include "models/tour/child.h"

#include <string.h>

/* The nodes that are searched for a bridge, on average, for each spacing that it may gain. */
static const double SEARCHED_NODES = 200;

/* A child of few subtours is worth a descent from its bridges, if those make it too long by no more
 * than this many spacings, and its flips leave most of the journal to that descent. */
enum { MENDED_SUBTOURS = 4, MENDED_PIECES = LEHR_JOURNAL / 8 };
static const double MENDED_EXCESS = 2;

static bool relink(lehr_child *child, int32_t a, int32_t was, int32_t now) {
    lehr_links *links = &child->chain->ring.nodes[a].links;
    if (!lehr_linked(*links, was) || lehr_linked(*links, now))
        return false;
    int side = links->to[1] == was;
    links->to[side] = now;
    child->edits[child->edit_count++] = (lehr_edit){a, side, was, now};
    return true;
}

bool lehr_add_cycle(lehr_child *child, const int32_t *cycle, int size) {
    for (int i = 0; i < size; i += 2) {
        int32_t a = cycle[i], b = cycle[i + 1];
        if (!relink(child, a, b, cycle[i ? i - 1 : size - 1]) ||
            !relink(child, b, a, cycle[i + 2 < size ? i + 2 : 0]))
            return false;
    }
    return true;
}

/* The piece that holds the node of this rank. */
static int find_piece(const lehr_child *child, int32_t rank) {
    int at = 0;
    for (int count = child->piece_count; count > 1; count -= count / 2)
        at += child->pieces[at + count / 2].rank < rank ? count / 2 : 0;
    at += child->pieces[at].rank < rank;
    return at == child->piece_count ? 0 : at;
}

typedef struct ranked_edit {
    int32_t rank, edit;
} ranked_edit;

/* Lists the edits of forward links, nearly in the order of their ranks: by a counting sort into as
 * many stretches of the tour as there are edits. Returns their number. */
static int list_cuts(const lehr_child *child, ranked_edit *sorted) {
    const lehr_ring *ring = &child->chain->ring;
    ranked_edit cuts[LEHR_MOST_EDITS];
    uint16_t starts[LEHR_MOST_EDITS + 1];
    int count = 0;
    for (int i = 0; i < child->edit_count; i++) {
        const lehr_edit *edit = &child->edits[i];
        cuts[count] = (ranked_edit){lehr_ring_rank(ring, edit->node), i};
        count += edit->side == lehr_ring_ahead(ring, edit->node);
    }
    uint64_t scale = ((uint64_t)count << 32) / (uint64_t)ring->size;
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (int i = 0; i < count; i++)
        starts[(cuts[i].rank * scale >> 32) + 1]++;
    for (int i = 1; i < count; i++)
        starts[i] += starts[i - 1];
    memcpy(sorted, cuts, count * sizeof *cuts); /* so that clang's analyzer sees them all set */
    for (int i = 0; i < count; i++)
        sorted[starts[cuts[i].rank * scale >> 32]++] = cuts[i];
    return count;
}

/* Cuts the parent after every node whose forward link was edited. */
static void cut_pieces(lehr_child *child) {
    const lehr_ring *ring = &child->chain->ring;
    lehr_piece *pieces = child->pieces;
    ranked_edit cuts[LEHR_MOST_EDITS];
    int count = 0;
    for (int i = 0, listed = list_cuts(child, cuts); i < listed; i++) {
        const lehr_edit *edit = &child->edits[cuts[i].edit];
        int32_t rank = cuts[i].rank;
        int at = count;
        while (at > 0 && pieces[at - 1].rank > rank)
            at--;
        if (at > 0 && pieces[at - 1].rank == rank)
            continue;
        for (int j = count++; j > at; j--)
            pieces[j] = pieces[j - 1];
        /* For now end[0] is the next piece's first node. */
        pieces[at] = (lehr_piece){.end = {edit->was, edit->node}, .rank = rank, .subtour = -1};
    }
    lehr_piece before = pieces[count - 1];
    before.rank -= ring->size;
    for (int i = 0; i < count; i++) {
        lehr_piece own = pieces[i];
        pieces[i].end[0] = before.end[0];
        pieces[i].size = own.rank - before.rank;
        before = own;
    }
    child->piece_count = count;
}

/* Walks the subtour through a piece, which gives it its name, and notes the route. Returns the
 * number of its nodes. */
static int32_t follow_subtour(lehr_child *child, int first) {
    const lehr_ring *ring = &child->chain->ring;
    int32_t size = 0, entry = child->pieces[first].end[0];
    int32_t from = lehr_ring_step(ring, entry, true);
    for (int at = first, met = 0; child->pieces[at].subtour < 0; met++) {
        lehr_piece *piece = &child->pieces[at];
        bool backwards = entry != piece->end[0];
        int32_t last = piece->end[!backwards];
        piece->subtour = first;
        size += piece->size;
        child->route[met][0] = entry;
        child->route[met][1] = last;
        entry = piece->size == 1 ? lehr_onward(ring->nodes[last].links, from)
                                 : lehr_ring_step(ring, last, backwards);
        from = last;
        at = find_piece(child, lehr_ring_rank(ring, entry));
    }
    return size;
}

/* A 2-opt move between two subtours, as a cycle for lehr_add_cycle. */
typedef struct bridge {
    int32_t cycle[4];
    double delta;
} bridge;

/* Tries to join node a, of the marked subtour, to its candidates in others. */
static inline void seek_bridge(const lehr_tour_chain *chain, int32_t a, bridge *best) {
    const lehr_map *map = chain->map;
    const lehr_space *space = &map->space;
    const lehr_candidates *near = &map->near[a];
    uint8_t all = LEHR_MARK_SUBTOUR;
    for (int k = 0; k < LEHR_CANDIDATES; k++)
        all &= chain->marks[near->node[k]];
    if (all)
        return;
    lehr_links own = lehr_sorted_links(chain->ring.nodes[a].links);
    double cut[2];
    for (int i = 0; i < 2; i++)
        cut[i] = lehr_fixed(map, a, own.to[i]) ? -INFINITY : lehr_distance(space, a, own.to[i]);
    for (int k = 0; k < LEHR_CANDIDATES; k++) {
        int32_t c = near->node[k];
        if (chain->marks[c] & LEHR_MARK_SUBTOUR)
            continue;
        lehr_links other = lehr_sorted_links(chain->ring.nodes[c].links);
        for (int j = 0; j < 2; j++) {
            int32_t d = other.to[j];
            if (lehr_fixed(map, c, d))
                continue;
            double half = near->length[k] - lehr_distance(space, c, d);
            for (int i = 0; i < 2; i++) {
                double delta = half - cut[i] + lehr_distance(space, own.to[i], d);
                if (delta < best->delta)
                    *best = (bridge){{a, own.to[i], d, c}, delta};
            }
        }
    }
}

/* The cheapest way to merge the subtour through node `start` into another, if below `limit`. A
 * subtour that is too large for what it may gain is searched only now and then. */
static bridge find_bridge(lehr_tour_chain *chain, int32_t start, int32_t size, double limit) {
    const lehr_ring_node *nodes = chain->ring.nodes;
    bridge best = {{LEHR_NO_NODE}, limit};
    int32_t *members = chain->trail;
    double worth = SEARCHED_NODES * fmax(1, limit / chain->map->spacing);
    if (size > worth && lehr_random_below(&chain->random, size) >= worth)
        return best;
    lehr_charge(chain, size / LEHR_NODES_A_STEP);
    int32_t from = lehr_sorted_links(nodes[start].links).to[0];
    for (int32_t i = 0, a = start; i < size; i++) {
        members[i] = a;
        chain->marks[a] |= LEHR_MARK_SUBTOUR;
        a = lehr_onward(nodes[a].links, from);
        from = members[i];
    }
    for (int32_t i = 0; i < size; i++)
        seek_bridge(chain, members[i], &best);
    for (int32_t i = 0; i < size; i++)
        chain->marks[members[i]] &= ~LEHR_MARK_SUBTOUR;
    return best;
}

static int smallest_subtour(const lehr_child *child) {
    int smallest = -1;
    for (int i = 0; i < child->piece_count; i++)
        if (child->sizes[i] > 0 && (smallest < 0 || child->sizes[i] < child->sizes[smallest]))
            smallest = i;
    return smallest;
}

static int subtour_at(const lehr_child *child, int32_t a) {
    return child->pieces[find_piece(child, lehr_ring_rank(&child->chain->ring, a))].subtour;
}

int lehr_find_subtours(lehr_child *child) {
    cut_pieces(child);
    child->subtour_count = 0;
    for (int i = 0; i < child->piece_count; i++) {
        child->sizes[i] = child->pieces[i].subtour < 0 ? follow_subtour(child, i) : 0;
        child->subtour_count += child->sizes[i] > 0;
    }
    child->smallest = smallest_subtour(child);
    return child->subtour_count;
}

bool lehr_opens_subtour(const lehr_child *child, const int32_t *cycle, int size) {
    bool inside = subtour_at(child, cycle[0]) == child->smallest;
    for (int i = 2; i < size; i += 2)
        if ((subtour_at(child, cycle[i]) == child->smallest) != inside)
            return true;
    return false;
}

/* The smallest subtour goes into another, until one is left. */
bool lehr_merge_child(lehr_child *child, double limit) {
    lehr_tour_chain *chain = child->chain;
    int32_t *sizes = child->sizes;
    int count = child->subtour_count;
    if (count > 1) /* a tie is not worth the search */
        limit = fmin(limit, -1e-9 * chain->map->spacing);
    bool mendable = chain->map->breeding && count > 1 && count <= MENDED_SUBTOURS &&
                    child->piece_count <= MENDED_PIECES && child->delta < limit;
    double strict = limit;
    if (mendable)
        limit += MENDED_EXCESS * chain->map->spacing;
    for (; count > 1; count--) {
        if (child->delta >= limit)
            return false;
        int small = smallest_subtour(child);
        bridge best =
            find_bridge(chain, child->pieces[small].end[0], sizes[small], limit - child->delta);
        if (best.cycle[0] == LEHR_NO_NODE || !lehr_add_cycle(child, best.cycle, 4))
            return false;
        child->delta += best.delta;
        int into = subtour_at(child, best.cycle[3]);
        for (int i = 0; i < child->piece_count; i++)
            if (child->pieces[i].subtour == small)
                child->pieces[i].subtour = into;
        sizes[into] += sizes[small];
        sizes[small] = 0;
    }
    child->tentative = mendable && child->delta >= strict;
    return true;
}

void lehr_undo_edits(lehr_child *child, int kept) {
    while (child->edit_count > kept) {
        const lehr_edit *edit = &child->edits[--child->edit_count];
        child->chain->ring.nodes[edit->node].links.to[edit->side] = edit->was;
    }
}

static void flip(const lehr_child *child, int32_t a, int32_t b, int32_t c, int32_t d) {
    if (child->tentative)
        lehr_flip(child->chain, a, b, c, d);
    else
        lehr_ring_flip(&child->chain->ring, a, b, c, d);
}

/* Restores the parent, then brings each piece of the route into place by one or two flips. */
void lehr_adopt_child(lehr_child *child) {
    lehr_ring *ring = &child->chain->ring;
    cut_pieces(child);
    follow_subtour(child, 0);
    lehr_undo_edits(child, 0);
    int32_t placed = child->route[0][1], next = lehr_ring_next(ring, placed);
    for (int i = 1; i < child->piece_count; i++) {
        int32_t entry = child->route[i][0], last = child->route[i][1];
        bool backwards = lehr_ring_next(ring, placed) != next;
        int32_t from = lehr_ring_rank(ring, placed);
        bool along = lehr_ring_span(ring, from, entry, backwards) <
                     lehr_ring_span(ring, from, last, backwards);
        int32_t beyond = lehr_ring_step(ring, along ? last : entry, backwards);
        int32_t before = lehr_ring_step(ring, along ? entry : last, !backwards);
        if (before == placed) {
            if (!along)
                flip(child, placed, last, entry, beyond);
            next = beyond;
        } else {
            flip(child, placed, next, along ? last : entry, beyond);
            if (along)
                flip(child, placed, last, entry, before);
            next = before;
        }
        placed = last;
    }
}
