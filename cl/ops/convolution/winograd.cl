// Winograd's F(4 x 4, 3 x 3), after Lavin and Gray (2016). A tile of 4 x 4 outputs needs 6 x 6
// inputs. These and the 3 x 3 taps are each transformed into 36 points, and the convolution becomes
// one product over the channels at each point: 36 multiplications in place of 144.
//
// The kernels here only transform. The products are a batched matmul between two tensors in
// scratch, of points x tiles x channels, or with the channels before the tiles if not ALONG_FLAT.
// A work-item takes one vector of channels of one tile.
#include "cl/ops/convolution/vectors.cl"

#if defined(KERNEL_winograd_filter) || defined(KERNEL_winograd_source) ||                          \
    defined(KERNEL_winograd_result)
enum {
    SIDE = WINOGRAD_SIDE + 2,
    TAP_X = ALONG_FLAT,
    TAP_Y = TAP_X + 1,
    CHANNEL = ALONG_FLAT ? 0 : AXES
};

// The source's transform can multiply by 100. Dividing by this first keeps f32's range.
#define HEADROOM 128.0F

// Each of these transforms one line in place, whose entries lie `s` apart.

INLINE void transform_taps(floats *g, int s) {
    floats ends = g[0] + g[2 * s];
    floats even = g[0] * (1.0F / 24) + g[2 * s] * (1.0F / 6);
    floats odd = g[s] * (1.0F / 12);
    g[5 * s] = g[2 * s];
    g[4 * s] = even - odd;
    g[3 * s] = even + odd;
    g[2 * s] = (g[s] - ends) * (1.0F / 6);
    g[s] = (g[s] + ends) * (-1.0F / 6);
    g[0] *= 0.25F;
}

INLINE void transform_inputs(floats *d, int s) {
    floats even_one = d[4 * s] - 4 * d[2 * s];
    floats odd_one = d[3 * s] - 4 * d[s];
    floats even_two = d[4 * s] - d[2 * s];
    floats odd_two = 2 * (d[3 * s] - d[s]);
    d[0] = 4 * d[0] - 5 * d[2 * s] + d[4 * s];
    d[5 * s] += 4 * d[s] - 5 * d[3 * s];
    d[s] = even_one + odd_one;
    d[2 * s] = even_one - odd_one;
    d[3 * s] = even_two + odd_two;
    d[4 * s] = even_two - odd_two;
}

INLINE void transform_points(floats *m, int s) {
    floats even_one = m[s] + m[2 * s];
    floats odd_one = m[s] - m[2 * s];
    floats even_two = m[3 * s] + m[4 * s];
    floats odd_two = m[3 * s] - m[4 * s];
    m[0] += even_one + even_two;
    m[s] = odd_one + 2 * odd_two;
    m[2 * s] = even_one + 4 * even_two;
    m[3 * s] = odd_one + 8 * odd_two + m[5 * s];
}

// A transpose's taps run backwards through the source. This is the one that meets it first.
INLINE place first_tap(const product *p) {
    return p->depth.step[TAP_X].X < 0 ? 2 * (p->depth.step[TAP_X] + p->depth.step[TAP_Y])
                                      : (place)(0);
}

// A work-item's share of a tensor in scratch, whose channels are padded to whole vectors.
typedef struct {
    index channel;
    global float *points; // NULL if there is no work.
    long pitch;
    place corner;
    index width, height; // The outputs from the corner on. None if the tile does not exist.
} task;

INLINE task take_task(const product *p, const work_split *split, index channels) {
    index vectors = divide_up(channels, WIDTH);
    index tiles = (index)split->block_rows;
    index number = (index)get_global_id(0);
    if (number >= vectors * tiles)
        return (task){0, 0, 0, 0, 0, 0};
    global float *points = (global float *)p->at.scratch + (long)number * WIDTH;
    index inner = take_digit(&number, ALONG_FLAT ? vectors : tiles);
    index channel = (ALONG_FLAT ? inner : number) * WIDTH;
    index tile = (index)split->first_row + (ALONG_FLAT ? number : inner);
    index x = take_digit(&tile, divide_up(p->rows.extent[0], WINOGRAD_SIDE)) * WINOGRAD_SIDE;
    index y = take_digit(&tile, divide_up(p->rows.extent[1], WINOGRAD_SIDE)) * WINOGRAD_SIDE;
    return (task){channel,
                  points,
                  split->panel_pitch,
                  p->origin + x * p->rows.step[0] + y * p->rows.step[1] + tile * p->rows.step[2],
                  p->rows.extent[0] - x,
                  tile < p->rows.extent[2] ? p->rows.extent[1] - y : 0};
}
#endif

#ifdef KERNEL_winograd_filter
// Makes points x input channels x output channels.
KERNEL(winograd_filter) {
    product p;
    start_product(&p, ORIGIN, 0, 0);
    index vectors = divide_up(p.columns, WIDTH);
    index channel = (index)get_global_id(0);
    index column = take_digit(&channel, vectors) * WIDTH;
    if (channel >= p.depth.extent[CHANNEL])
        return;
    place corner = at_panel(&p, column, 0) + channel * p.depth.step[CHANNEL] + first_tap(&p);
    index way = p.depth.step[TAP_X].X;
    floats points[SIDE * SIDE];
    EACH(y, 3) {
        EACH(x, 3) {
            place at = corner + way * (x * p.depth.step[TAP_X] + y * p.depth.step[TAP_Y]);
            points[y * SIDE + x] = load_run(FILTER, element_at(&p, FILTER, at.IN_FILTER),
                                            p.column_step.IN_FILTER, p.columns - column);
        }
        transform_taps(points + y * SIDE, 1);
    }
    EACH(x, SIDE) transform_taps(points + x, SIDE);
    global float *first = (global float *)p.at.scratch + (long)get_global_id(0) * WIDTH;
    EACH(i, SIDE * SIDE) store_vector(global, float, first + i * split.panel_pitch, points[i]);
}
#endif

#ifdef KERNEL_winograd_source
KERNEL(winograd_source) {
    product p;
    start_product(&p, ORIGIN, 0, 0);
    task mine = take_task(&p, &split, p.depth.extent[CHANNEL]);
    if (!mine.points)
        return;
    place corner = mine.corner + mine.channel * p.depth.step[CHANNEL] + first_tap(&p);
    index count = IS_RAGGED ? p.depth.extent[CHANNEL] - mine.channel : WIDTH;
    floats points[SIDE * SIDE];
    EACH(y, SIDE) {
        EACH(x, SIDE) {
            place at = corner + x * p.rows.step[0] + y * p.rows.step[1];
            points[y * SIDE + x] =
                mine.height > 0 && is_inside(&p, at)
                    ? load_channels(&p, at.IN_SOURCE, p.depth.step[CHANNEL].IN_SOURCE, count) *
                          (1 / HEADROOM)
                    : (floats)(0);
        }
        transform_inputs(points + y * SIDE, 1);
    }
    EACH(x, SIDE) transform_inputs(points + x, SIDE);
    EACH(i, SIDE * SIDE) store_vector(global, float, mine.points + i * mine.pitch, points[i]);
}
#endif

#ifdef KERNEL_winograd_result
KERNEL(winograd_result) {
    product p;
    start_product(&p, ORIGIN, 0, 0);
    task mine = take_task(&p, &split, p.columns);
    if (mine.height == 0)
        return;
    floats points[SIDE * SIDE];
    EACH(i, SIDE * SIDE) points[i] = load_vector(global, float, mine.points + i * mine.pitch);
    EACH(x, SIDE) transform_points(points + x, SIDE);
    // These lie in private memory, so that the epilogue's code is there only once.
    floats sums[WINOGRAD_SIDE * WINOGRAD_SIDE];
    EACH(y, WINOGRAD_SIDE) {
        transform_points(points + y * SIDE, 1);
        EACH(x, WINOGRAD_SIDE) sums[y * WINOGRAD_SIDE + x] = points[y * SIDE + x] * HEADROOM;
    }
    place corner = mine.corner + mine.channel * p.column_step;
    for (int y = 0; y < min(mine.height, (index)WINOGRAD_SIDE); y++)
        for (int x = 0; x < min(mine.width, (index)WINOGRAD_SIDE); x++)
            finish(&p,
                   (outputs){corner + x * p.rows.step[0] + y * p.rows.step[1], p.column_step, 0,
                             p.columns - mine.channel},
                   sums[y * WINOGRAD_SIDE + x]);
}
#endif
