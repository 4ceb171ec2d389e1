#include "support.h"

#include "rpc/limits.h"
#include "rpc/metadata.h"
#include "rpc/status.h"

static void reads_the_timeouts_that_it_writes(void **state)
{
    (void)state;
    const double times[] = {1e-6, 0.1, 0.25, 100, 86400, 1e9};
    double seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        om_timeout_text timeout = om_metadata_write_timeout(times[i]);
        assert_true(om_metadata_read_timeout(timeout.text, &seconds));
        assert_near(seconds / times[i], 1, 0.002);
    }
    const char *bad[] = {"", "S", "1", "1s", "-1S", "1.5S", "123456789S", "1SS"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(om_metadata_read_timeout(bad[i], &seconds));
}

static void encodes_what_a_header_cannot_hold(void **state)
{
    (void)state;
    g_autofree char *encoded = om_metadata_encode_message(" 5% of \xc3\xa9\n ");
    assert_string_equal(encoded, "%205%25 of %C3%A9%0A%20");
    g_autofree char *broken = om_metadata_decode_message("100%");
    assert_string_equal(broken, "100%");
}

static void cuts_long_messages_between_characters(void **state)
{
    (void)state;
    const char *fillers[] = {"\xf0\x9f\x98\x80", " ", "a ", " \xc3\xa9"};
    for (size_t i = 0; i < 16 * G_N_ELEMENTS(fillers); i++) {
        g_autoptr(GString) message = g_string_new(NULL);
        while (message->len < 2 * (size_t)OM_RPC_MOST_STATUS_BYTES)
            g_string_append(message, message->len < i % 16 ? "x" : fillers[i / 16]);
        g_autofree char *encoded = om_metadata_encode_message(message->str);
        g_autofree char *decoded = om_metadata_decode_message(encoded);
        assert_true(strlen(encoded) <= OM_RPC_MOST_STATUS_BYTES);
        assert_true(nghttp2_check_header_value_rfc9113((uint8_t *)encoded, strlen(encoded)));
        assert_true(g_utf8_validate(decoded, -1, NULL));
        assert_true(g_str_has_prefix(message->str, decoded));
    }
}

static void maps_failures_to_statuses_and_back(void **state)
{
    (void)state;
    for (om_error_code code = OM_OK; code <= OM_ERROR_LIMIT; code++)
        assert_int_equal(om_rpc_error_code(om_rpc_code_of(code)),
                         code == OM_ERROR_SETTINGS ? OM_ERROR_INPUT : code);
    assert_int_equal(om_rpc_error_code(OM_RPC_ABORTED), OM_ERROR_SYSTEM);
    assert_string_equal(om_rpc_code_name(OM_RPC_UNAUTHENTICATED), "UNAUTHENTICATED");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_timeouts_that_it_writes),
        cmocka_unit_test(encodes_what_a_header_cannot_hold),
        cmocka_unit_test(cuts_long_messages_between_characters),
        cmocka_unit_test(maps_failures_to_statuses_and_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
