#include "models/tour/ring.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Up to this length, swapping the nodes of a path is cheaper than aligning segments with it. */
enum { SHORT_PATH = 24 };

bool lehr_ring_init(lehr_ring *ring, int32_t size) {
    ring->size = size;
    ring->segment_count = size <= 2 * SHORT_PATH ? 1 : (int32_t)(1.5 * sqrt(size));
    ring->nodes = lehr_alloc(size, sizeof *ring->nodes);
    ring->segments = lehr_alloc(ring->segment_count, sizeof *ring->segments);
    ring->order = lehr_alloc(ring->segment_count, sizeof *ring->order);
    return ring->nodes && ring->segments && ring->order;
}

void lehr_ring_free(lehr_ring *ring) {
    free(ring->nodes);
    free(ring->segments);
    free(ring->order);
}

void lehr_ring_load(lehr_ring *ring, const lehr_links *tour, int32_t first, int32_t second) {
    int32_t a = first, before = lehr_onward(tour[first], second), rank = 0;
    for (int32_t s = 0; s < ring->segment_count; s++) {
        int32_t end = (int32_t)((int64_t)(s + 1) * ring->size / ring->segment_count);
        ring->segments[s] = (lehr_segment){.start = rank, .size = end - rank, .slot = s};
        ring->order[s] = s;
        for (; rank < end; rank++) {
            int32_t after = lehr_onward(tour[a], before);
            ring->nodes[a] = (lehr_ring_node){{{after, before}}, rank, s};
            before = a;
            a = after;
        }
    }
}

void lehr_ring_store(const lehr_ring *ring, lehr_links *tour) {
    const lehr_ring_node *nodes = ring->nodes;
    for (int32_t a = 0, size = ring->size; a < size; a++)
        tour[a] = lehr_sorted_links(nodes[a].links);
}

static inline int32_t wrap(int32_t value, int32_t size) {
    return value < 0 ? value + size : value >= size ? value - size : value;
}

static inline void move_start(lehr_segment *segment, int32_t start) {
    segment->origin += (uint32_t)(start - segment->start);
    segment->start = start;
}

/* Exchanges the places of the nodes from `low` up and from `high` down. The links at the path's
 * ends are left to the caller. */
static void swap_nodes(lehr_ring *ring, int32_t low, int32_t high, int32_t length) {
    for (; length > 0; length -= 2) {
        lehr_ring_node p = ring->nodes[low], q = ring->nodes[high];
        int p_ahead = lehr_ring_ahead(ring, low), q_ahead = lehr_ring_ahead(ring, high);
        int turn = p_ahead == q_ahead;
        ring->nodes[low] =
            (lehr_ring_node){{{p.links.to[turn], p.links.to[!turn]}}, q.index, q.segment};
        ring->nodes[high] =
            (lehr_ring_node){{{q.links.to[turn], q.links.to[!turn]}}, p.index, p.segment};
        low = p.links.to[p_ahead];
        high = q.links.to[!q_ahead];
    }
}

/* Hands the `count` nodes from a to its segment's end, or back to its start, to the segment there.
 */
static void hand_over(lehr_ring *ring, int32_t a, int32_t count, bool backwards) {
    lehr_segment *from = &ring->segments[ring->nodes[a].segment];
    int32_t id = ring->order[wrap(from->slot + (backwards ? -1 : 1), ring->segment_count)];
    lehr_segment *to = &ring->segments[id];
    lehr_segment *later = backwards ? from : to;
    int32_t start = later->start + (backwards ? count : -count);
    later->start = start;
    move_start(later, wrap(start, ring->size));
    from->size -= count;
    to->size += count;

    int way = (int)(from->reversed & 1) ^ backwards, turn = from->reversed != to->reversed;
    uint32_t rank = (uint32_t)(backwards ? to->start + to->size - 1 : to->start);
    for (; count > 0; count--, rank += backwards ? -1 : 1) {
        lehr_links links = ring->nodes[a].links;
        ring->nodes[a] = (lehr_ring_node){
            {{links.to[turn], links.to[!turn]}}, (rank - to->origin) ^ to->reversed, id};
        a = links.to[way];
    }
}

/* Puts a border between segments just before node a, moving as few nodes as it may. */
static void split_before(lehr_ring *ring, int32_t a, bool only_backwards) {
    const lehr_segment *segment = &ring->segments[ring->nodes[a].segment];
    int32_t before = lehr_ring_span(ring, segment->start, a, false);
    if (before == 0)
        return;
    if (only_backwards || 2 * before <= segment->size)
        hand_over(ring, lehr_ring_step(ring, a, true), before, true);
    else
        hand_over(ring, a, segment->size - before, false);
}

/* Reverses the whole segments from slot `low` to slot `high`. */
static void swap_segments(lehr_ring *ring, int32_t low, int32_t high) {
    int32_t count = ring->segment_count, length = wrap(high - low, count) + 1;
    int32_t start = ring->segments[ring->order[low]].start;
    for (int32_t i = low, j = high, left = length / 2; left > 0; left--) {
        int32_t held = ring->order[i];
        ring->order[i] = ring->order[j];
        ring->order[j] = held;
        i = i + 1 == count ? 0 : i + 1;
        j = j == 0 ? count - 1 : j - 1;
    }
    for (int32_t slot = low; length > 0; length--, slot = slot + 1 == count ? 0 : slot + 1) {
        lehr_segment *segment = &ring->segments[ring->order[slot]];
        /* Rank r becomes start + size - 1 - (r - old start), and ~x is -x - 1. */
        segment->origin = (uint32_t)(start + segment->size + segment->start) - segment->origin;
        segment->reversed = ~segment->reversed;
        segment->start = start;
        segment->slot = slot;
        start += segment->size;
        start -= start >= ring->size ? ring->size : 0;
    }
}

static inline int32_t slot_of(const lehr_ring *ring, int32_t a) {
    return ring->segments[ring->nodes[a].segment].slot;
}

/* Reverses the path forwards from b to c, which a precedes and d follows. */
static void reverse(lehr_ring *ring, int32_t a, int32_t b, int32_t c, int32_t d, int32_t length) {
    bool by_segments = length > SHORT_PATH && slot_of(ring, b) != slot_of(ring, c);
    if (by_segments) {
        split_before(ring, b, false);
        by_segments = slot_of(ring, b) != slot_of(ring, c);
    }
    if (by_segments) {
        /* Nodes handed forwards into b's segment would spoil the border just made. */
        split_before(ring, d, wrap(slot_of(ring, d) + 1, ring->segment_count) == slot_of(ring, b));
        swap_segments(ring, slot_of(ring, b), slot_of(ring, c));
    } else {
        swap_nodes(ring, b, c, length);
    }
    ring->nodes[a].links.to[lehr_ring_ahead(ring, a)] = c;
    ring->nodes[c].links.to[!lehr_ring_ahead(ring, c)] = a;
    ring->nodes[b].links.to[lehr_ring_ahead(ring, b)] = d;
    ring->nodes[d].links.to[!lehr_ring_ahead(ring, d)] = b;
}

void lehr_ring_flip(lehr_ring *ring, int32_t a, int32_t b, int32_t c, int32_t d) {
    if (b == c || a == d)
        return;
    if (lehr_ring_next(ring, a) != b) {
        int32_t first = d, second = c;
        c = b;
        d = a;
        a = first;
        b = second;
    }
    int32_t length = lehr_ring_span(ring, lehr_ring_rank(ring, b), c, false) + 1;
    if (2 * length <= ring->size)
        reverse(ring, a, b, c, d, length);
    else
        reverse(ring, c, d, a, b, ring->size - length);
}
