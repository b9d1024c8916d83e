// With few queries, the time is that of reading k and v. So up to QUERIES queries that share their
// keys, of one head or of several, form a set that reads them once.
#include "cl/ops/attention/online_softmax.cl"

#ifdef QUERIES
// The queries are consecutive rows. Those past `count` repeat the last, and are not stored.
typedef struct {
    cursor origin;
    index first_row;
    int count;
    index key_length;
} query_set;

INLINE query_set set_at(cursor origin, index number) {
    index sharers = extent_of(origin, INNER_ROW) * extent_of(origin, INNER_ROW - 1);
    index first = number % divide_up(sharers, QUERIES) * QUERIES;
    index row = number / divide_up(sharers, QUERIES) * sharers + first;
    return (query_set){origin, row, (int)min(sharers - first, (index)QUERIES),
                       key_length(at_row(origin, row))};
}

INLINE cursor query_at(query_set queries, int q) {
    return at_row(queries.origin, queries.first_row + min(q, queries.count - 1));
}

// Where the keys end that one of the set's queries may see, within a range.
INLINE index end_of_keys(query_set queries, cursor query, range keys) {
    index number = query.row_number % extent_of(query, INNER_ROW);
    return min(queries.key_length - keys_to_come(query, number), keys.end);
}
#endif
