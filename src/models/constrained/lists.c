#include "models/constrained/lists.h"

#include "support/memory.h"

#include <stdlib.h>

void *lehr_store_take(lehr_store *store, size_t count, size_t size) {
    void *array = NULL;
    if (!store->failed && LEHR_RESERVE(store->arrays, store->capacity, store->count + 1))
        array = lehr_alloc(count, size);
    if (array)
        store->arrays[store->count++] = array;
    else
        store->failed = true;
    return array;
}

void lehr_store_free(lehr_store *store) {
    for (size_t i = 0; i < store->count; i++)
        free(store->arrays[i]);
    free(store->arrays);
    *store = (lehr_store){0};
}

void lehr_lists_begin(lehr_lists *lists, int32_t owners, lehr_store *store) {
    *lists = (lehr_lists){.owners = owners};
    LEHR_TAKE(store, lists->first, (size_t)owners + 2);
}

/* Owner k's count is at k + 2. Summed, k + 1 holds its start, which filling moves to its end. */
void lehr_lists_allocate(lehr_lists *lists, bool with_values, lehr_store *store) {
    size_t last = (size_t)lists->owners + 1;
    for (size_t k = 1; k <= last; k++)
        lists->first[k] += lists->first[k - 1];
    LEHR_TAKE(store, lists->index, lists->first[last]);
    if (with_values)
        LEHR_TAKE(store, lists->value, lists->first[last]);
}

typedef struct item {
    int32_t index, place;
    double value;
} item;

/* Equal indices keep their order, so that their sum is the same with any qsort. */
static int compare_items(const void *first, const void *second) {
    const item *a = first, *b = second;
    return a->index != b->index ? a->index - b->index : a->place - b->place;
}

void lehr_lists_merge(lehr_lists *lists, lehr_store *store) {
    size_t longest = 0;
    for (int32_t owner = 0; owner < lists->owners; owner++)
        if (lehr_list_length(lists, owner) > longest)
            longest = lehr_list_length(lists, owner);
    item *items;
    if (!LEHR_TAKE(store, items, longest))
        return;
    size_t from = 0, to = 0;
    for (int32_t owner = 0; owner < lists->owners; owner++) {
        int32_t count = 0;
        bool sorted = true;
        for (; from < lists->first[owner + 1]; from++, count++) {
            items[count] = (item){lists->index[from], count, lists->value[from]};
            sorted &= count == 0 || items[count - 1].index <= items[count].index;
        }
        if (!sorted)
            qsort(items, (size_t)count, sizeof *items, compare_items);
        for (int32_t i = 0; i < count; i++) {
            if (i > 0 && items[i].index == items[i - 1].index) {
                lists->value[to - 1] += items[i].value;
            } else {
                lists->index[to] = items[i].index;
                lists->value[to++] = items[i].value;
            }
        }
        lists->first[owner + 1] = to;
    }
}
