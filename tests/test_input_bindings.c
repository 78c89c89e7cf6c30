/* Binding the same words again for each size of a sweep. test_cli_specs.py has the rest. */
#include "support/unit.h"

#include "formats/bindings.h"

static const char text[] =
    "KERNEL(k, TABLE(int, N), TABLE(int, picks), OUT(int, out), VALUE(int2, pair)) {}";

static int largest(const lf_argument *argument)
{
    const int *values = argument->data;
    int most = values[0];
    for (size_t i = 1; i < argument->length; i++)
        if (values[i] > most) most = values[i];
    return most;
}

TEST(n_stands_for_the_size_wherever_a_number_does)
{
    lf_kernel *kernel;
    assert_int_equal(lf_kernel_create(text, "k.c", &kernel, nullptr), LF_OK);
    const char *const words[] = {"pair=7,N", "N=range:N", "picks=random:1e4:0:N", "out=N.npy:2xN"};
    const struct {
        const char *text;
        int value;
    } sizes[] = {{"3", 3}, {"2e2", 200}};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        binding_request request = {words, LENGTH(words), .items = "N", .size = sizes[i].text};
        int size = sizes[i].value;
        bindings bound;
        lf_error err;
        CHECK(!bindings_create(kernel, &request, &bound, &err), "%s", err.message);
        assert_true(bound.uses_size);
        assert_int_equal(bound.items, size);
        assert_int_equal(bound.arguments[0].length, size);
        assert_int_equal(largest(&bound.arguments[1]), size - 1);
        assert_int_equal(bound.arguments[2].length, 2 * size);
        assert_string_equal(bound.each[2].spec.output, "N.npy");
        assert_memory_equal(bound.arguments[3].data, ((int[]){7, size}), 2 * sizeof(int));
        bindings_free(&bound);
    }
    lf_kernel_free(kernel);
}

TEST(a_sweep_can_tell_that_no_word_has_n)
{
    lf_kernel *kernel;
    assert_int_equal(lf_kernel_create(text, "k.c", &kernel, nullptr), LF_OK);
    const char *const words[] = {"pair=7,8", "N=range:4", "picks=zeros:4", "out=N.npy"};
    binding_request request = {words, LENGTH(words), .size = "3"};
    bindings bound;
    assert_int_equal(bindings_create(kernel, &request, &bound, nullptr), LF_OK);
    assert_false(bound.uses_size);
    bindings_free(&bound);
    lf_kernel_free(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(n_stands_for_the_size_wherever_a_number_does),
        cmocka_unit_test(a_sweep_can_tell_that_no_word_has_n),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
