#include "support.h"

#include "rpc/address.h"

static om_address parsed(const char *text)
{
    om_address address;
    om_error error;
    assert_true(om_address_parse(text, &address, &error));
    assert_string_equal(address.text, text);
    return address;
}

static bool is_loopback(const char *text)
{
    om_address address = parsed(text);
    return om_address_is_loopback(&address);
}

static void splits_host_and_port(void **state)
{
    (void)state;
    om_address name = parsed("node-1.example:65535"), number = parsed("[2001:db8::1]:0");
    assert_string_equal(name.host, "node-1.example");
    assert_int_equal(name.port, 65535);
    assert_string_equal(number.host, "2001:db8::1");
}

static void refuses_other_forms(void **state)
{
    (void)state;
    const char *bad[] = {"",      "host",   ":80",   "host:",     "host:65536",    "host:-1",
                         "[]:80", "::1:80", "[::1]", "[host]:80", "http://host:1", "a b:1",
                         "h: 80", "h:80x"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        om_address address;
        om_error error;
        assert_false(om_address_parse(bad[i], &address, &error));
        assert_int_equal(error.code, OM_ERROR_SETTINGS);
        assert_contains(error.message, bad[i]);
    }
}

static void knows_loopback_without_a_resolver(void **state)
{
    (void)state;
    assert_true(is_loopback("LocalHost:1"));
    assert_true(is_loopback("127.3.2.1:1"));
    assert_true(is_loopback("[::1]:1"));
    assert_false(is_loopback("0.0.0.0:1"));
    assert_false(is_loopback("[::]:1"));
    assert_false(is_loopback("127.0.0.1.example:1"));
    assert_false(is_loopback("localhost.example:1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_host_and_port),
        cmocka_unit_test(refuses_other_forms),
        cmocka_unit_test(knows_loopback_without_a_resolver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
