#include "models/function/proposals.h"

void lehr_proposals_lay_out(lehr_proposals *self, const lehr_space *space, bool for_slopes,
                            lehr_arena *arena) {
    LEHR_TAKE(arena, self->bases, self->most_bases * space->count);
    LEHR_TAKE(arena, self->items, self->most_items);
    LEHR_TAKE(arena, self->vectors, self->most_items * self->width);
    if (for_slopes && lehr_has_derivatives(space->spec)) {
        LEHR_TAKE(arena, self->slopes, space->reals);
        LEHR_TAKE(arena, self->columns, space->reals * self->width);
    }
}

size_t lehr_proposals_best(const lehr_proposals *self) {
    size_t best = 0;
    for (size_t i = 1; i < self->count; i++)
        if (lehr_better(self->items[i].score, self->items[best].score))
            best = i;
    return best;
}

static void archive_item(lehr_proposals *self, size_t i, const lehr_space *space,
                         lehr_archive *archive) {
    lehr_proposal *item = &self->items[i];
    LEHR_ARCHIVE(archive, item->base);
    LEHR_ARCHIVE(archive, item->axis);
    LEHR_ARCHIVE(archive, item->t);
    lehr_archive_score(archive, &item->score);
    if (!isnan(item->score.energy))
        LEHR_ARCHIVE_ARRAY(archive, self->vectors + i * self->width, self->width);
    bool valid = item->base < self->base_count;
    if (item->axis == LEHR_NO_AXIS)
        valid &= !self->by_change;
    else
        valid &= item->axis < space->count && item->t >= space->axes[item->axis].low &&
                 item->t <= space->axes[item->axis].high;
    lehr_archive_require(archive, valid);
}

void lehr_proposals_archive(lehr_proposals *self, const lehr_space *space, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, self->base_count);
    LEHR_ARCHIVE(archive, self->count);
    LEHR_ARCHIVE(archive, self->next);
    lehr_archive_flag(archive, &self->derivatives);
    lehr_archive_flag(archive, &self->by_change);
    bool fits = self->base_count <= self->most_bases && self->count <= self->most_items;
    bool possible =
        (!self->derivatives || self->slopes) && (!self->by_change || space->spec->change);
    if (!lehr_archive_require(archive, fits && possible && self->next <= self->count))
        return;
    for (size_t base = 0; base < self->base_count; base++)
        lehr_archive_point(archive, space, lehr_proposals_base(self, space, base));
    for (size_t i = 0; i < self->count; i++)
        archive_item(self, i, space, archive);
    if (lehr_proposals_waiting(self))
        lehr_archive_require(archive, isnan(self->items[self->next].score.energy));
    if (self->derivatives && !lehr_proposals_waiting(self)) {
        LEHR_ARCHIVE_ARRAY(archive, self->slopes, space->reals);
        LEHR_ARCHIVE_ARRAY(archive, self->columns, space->reals * self->width);
    }
}
