#include "support.h"

#define ZLIB_CONST
#include <zlib.h>

#include "oppmap/v1/mapper.pb-c.h"
#include "rpc/frame.h"

#define BYTES(text) ((om_payload){(const uint8_t *)(text), sizeof(text) - 1, false, 1 << 20})

static Oppmap__V1__PlanRequest *unpack(om_arena *arena, om_payload payload, om_error *error)
{
    return om_wire_unpack(arena, &oppmap__v1__plan_request__descriptor, payload, error);
}

static void assert_refused(om_payload payload, om_error_code code, const char *part)
{
    g_autoptr(om_arena) arena = om_arena_new();
    om_error error;
    assert_null(unpack(arena, payload, &error));
    assert_int_equal(error.code, code);
    assert_contains(error.message, part);
}

static GByteArray *repeated(om_payload part, int count)
{
    GByteArray *bytes = g_byte_array_new();
    for (int i = 0; i < count; i++)
        g_byte_array_append(bytes, part.bytes, (guint)part.size);
    return bytes;
}

static GByteArray *gzipped(const GByteArray *plain)
{
    GByteArray *packed = g_byte_array_set_size(g_byte_array_new(), plain->len + 100);
    z_stream stream = {.next_in = plain->data,
                       .avail_in = plain->len,
                       .next_out = packed->data,
                       .avail_out = packed->len};
    deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return g_byte_array_set_size(packed, (guint)stream.total_out);
}

/* A job j1234 with one task of mcf. */
#define SHORT_JOB "\x22\x0e\x0a\x05j1234\x12\x03mcf\x18\x01"

static void reassembles_what_it_packs_byte_by_byte(void **state)
{
    (void)state;
    g_autoptr(om_arena) arena = om_arena_new();
    g_autoptr(GByteArray) frames = g_byte_array_new();
    om_error error;
    om_wire_pack(frames, &unpack(arena, BYTES(SHORT_JOB), &error)->base);
    om_frame frame = {0};
    for (const uint8_t *at = frames->data, *end = at + frames->len; at < end;) {
        om_frame_state reached = om_frame_feed(&frame, &at, &(size_t){1}, 16);
        assert_int_equal(reached, at == end ? OM_FRAME_WHOLE : OM_FRAME_PARTIAL);
    }
    assert_string_equal(unpack(arena, om_frame_payload(&frame, 16), &error)->jobs[0]->app, "mcf");
    om_frame_clear(&frame);
}

static void takes_empty_messages_and_unknown_fields(void **state)
{
    (void)state;
    g_autoptr(om_arena) arena = om_arena_new();
    om_error error;
    assert_non_null(unpack(arena, (om_payload){0}, &error));
    assert_non_null(unpack(arena, BYTES("\xa2\x06\x01\xff"), &error));
}

static void names_the_bad_field(void **state)
{
    (void)state;
    assert_refused(BYTES(SHORT_JOB "\x38\x01\x22\x03\x12\x01\xff"), OM_ERROR_INPUT,
                   "jobs[1].app: the text is not UTF-8");
    assert_refused(BYTES("\x22\x06\x4a\x00\x4a\x02x\x00"), OM_ERROR_INPUT,
                   "jobs[0].requires[1]: the text holds a NUL");
    assert_refused(BYTES("\x0a\x02\x08\x63"), OM_ERROR_INPUT,
                   "settings.objective: 99 is not a value of Objective");
    assert_refused(BYTES("\x22\x02\x10\x01"), OM_ERROR_INPUT, "jobs[0].app: the value is of");
    assert_refused(BYTES("\x22\x05\x12"), OM_ERROR_INPUT, "PlanRequest: the message is malformed");
}

static void budgets_for_short_rows_but_not_empty_ones(void **state)
{
    (void)state;
    g_autoptr(om_arena) arena = om_arena_new();
    om_error error;
    /* Just past a power of two, where protobuf-c's own lists have most to spare. */
    g_autoptr(GByteArray) rows = repeated(BYTES(SHORT_JOB), 65536);
    assert_non_null(unpack(arena, (om_payload){rows->data, rows->len, false, rows->len}, &error));
    g_autoptr(GByteArray) empty = repeated(BYTES("\x22\x00"), 1 << 19);
    assert_refused((om_payload){empty->data, empty->len, false, empty->len}, OM_ERROR_LIMIT,
                   "too many parts");
}

static void inflates_within_the_limit(void **state)
{
    (void)state;
    g_autoptr(om_arena) arena = om_arena_new();
    om_error error;
    g_autoptr(GByteArray) plain = repeated(BYTES(SHORT_JOB), 8192);
    g_autoptr(GByteArray) packed = gzipped(plain);
    om_payload payload = {packed->data, packed->len, true, plain->len};
    assert_int_equal(unpack(arena, payload, &error)->n_jobs, 8192);
    assert_refused((om_payload){packed->data, packed->len, true, 1000}, OM_ERROR_LIMIT,
                   "limit of 1000 bytes once it is inflated");
    assert_refused((om_payload){packed->data, packed->len - 1, true, plain->len}, OM_ERROR_INPUT,
                   "not valid gzip");
}

static void zeroes_memory_that_it_reuses(void **state)
{
    (void)state;
    g_autoptr(om_arena) arena = om_arena_new();
    for (size_t size = 1; size < 1 << 20; size *= 3) {
        memset(om_arena_allocate(arena, size, 1), 1, size);
        om_arena_reset(arena);
        assert_null(memchr(om_arena_allocate(arena, size, 1), 1, size));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reassembles_what_it_packs_byte_by_byte),
        cmocka_unit_test(takes_empty_messages_and_unknown_fields),
        cmocka_unit_test(names_the_bad_field),
        cmocka_unit_test(budgets_for_short_rows_but_not_empty_ones),
        cmocka_unit_test(inflates_within_the_limit),
        cmocka_unit_test(zeroes_memory_that_it_reuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
