#include "certificate.h"

#include "rpc/gate_check.h"

static om_gate *gate_with_token(const char *text, om_error *error)
{
    char *path = write_file(text);
    om_gate *gate = om_gate_new(&(om_access){.token = path}, error);
    remove_file(path);
    return gate;
}

static void admits_only_the_token(void **state)
{
    (void)state;
    om_error error;
    om_gate *gate = gate_with_token("\xef\xbb\xbfs:cret\r\n", &error);
    assert_true(om_gate_admits(gate, "Bearer s:cret"));
    assert_true(om_gate_admits(gate, "bearer  s:cret"));
    const char *bad[] = {NULL,
                         "",
                         "Bearer",
                         "Bearer ",
                         "Bearer s:cre",
                         "Bearer s:crets",
                         "Bearer s:creT",
                         "s:cret",
                         "Basic ",
                         "Basic !",
                         "Basic dTo="};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(om_gate_admits_browser(gate, bad[i]));
    assert_true(om_gate_admits_browser(gate, "Basic dTpzOmNyZXQ=")); /* u:s:cret */
    assert_false(om_gate_admits(gate, "Basic dTpzOmNyZXQ="));
    om_gate_free(gate);
}

static void refuses_unusable_tokens(void **state)
{
    (void)state;
    g_autofree char *huge = g_strnfill(5000, 'x');
    const char *bad[] = {"", "\r\n", "\xef\xbb\xbf", "one\ntwo\n", huge};
    om_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_null(gate_with_token(bad[i], &error));
        assert_int_equal(error.code, OM_ERROR_SETTINGS);
    }
    assert_null(om_gate_new(&(om_access){.token = "no-such-file"}, &error));
    assert_int_equal(error.code, OM_ERROR_SYSTEM);
}

static void refuses_files_that_do_not_go_together(void **state)
{
    (void)state;
    char *one = write_identity("DNS:one"), *other = write_identity("DNS:other");
    char *junk = write_file("junk");
    const om_access bad[] = {{.certificate = one},
                             {.key = one},
                             {.authority = one},
                             {.certificate = one, .key = other},
                             {.certificate = junk, .key = one},
                             {.certificate = one, .key = one, .authority = junk}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        om_error error;
        assert_null(om_gate_new(&bad[i], &error));
        assert_int_equal(error.code, OM_ERROR_SETTINGS);
    }
    remove_file(one);
    remove_file(other);
    remove_file(junk);
}

static bool guards_the_network(om_access access)
{
    om_error error;
    om_address address;
    om_gate *gate = om_gate_new(&access, &error);
    assert_true(om_address_parse("0.0.0.0:1", &address, &error));
    bool is_guarded = om_gate_guards(gate, &address, &error);
    om_gate_free(gate);
    return is_guarded;
}

static void needs_tls_and_a_proof_off_loopback(void **state)
{
    (void)state;
    char *identity = write_identity("DNS:one"), *token = write_file("secret");
    assert_false(guards_the_network((om_access){0}));
    assert_false(guards_the_network((om_access){.token = token}));
    assert_false(guards_the_network((om_access){identity, identity, NULL, NULL}));
    assert_true(guards_the_network((om_access){identity, identity, NULL, token}));
    assert_true(guards_the_network((om_access){identity, identity, identity, NULL}));
    remove_file(identity);
    remove_file(token);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(admits_only_the_token),
        cmocka_unit_test(refuses_unusable_tokens),
        cmocka_unit_test(refuses_files_that_do_not_go_together),
        cmocka_unit_test(needs_tls_and_a_proof_off_loopback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
