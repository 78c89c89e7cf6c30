/* Writes a main() that runs an emitted program on files of raw bytes. */
#include "place/emit_host.h"

static const char files_text[] =
    "\n#ifdef WITH_MAIN\n"
    "static void insist(int condition, const char *path, const char *complaint)\n"
    "{\n"
    "    if (condition) return;\n"
    "    fprintf(stderr, \"%s: %s\\n\", path, complaint);\n"
    "    exit(1);\n"
    "}\n"
    "\nstatic void *load(const char *path, size_t entry_bytes, size_t *length)\n"
    "{\n"
    "    FILE *file = fopen(path, \"rb\");\n"
    "    long bytes = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;\n"
    "    void *data = bytes < 0 ? NULL : malloc((size_t)bytes + 1);\n"
    "    insist(data && !fseek(file, 0, SEEK_SET), path, \"cannot read it\");\n"
    "    *length = fread(data, entry_bytes, (size_t)bytes / entry_bytes, file);\n"
    "    insist(*length * entry_bytes == (size_t)bytes, path, \"it does not hold whole "
    "entries\");\n"
    "    fclose(file);\n"
    "    return data;\n"
    "}\n"
    "\nstatic void save(const char *path, const void *data, size_t bytes)\n"
    "{\n"
    "    FILE *file = fopen(path, \"wb\");\n"
    "    insist(file && fwrite(data, 1, bytes, file) == bytes && !fclose(file), path, \"cannot "
    "write it\");\n"
    "}\n"
    "\nint main(int argc, char **argv)\n{\n";

enum { FIRST_ARGUMENT = 2 };

static void put_input(FILE *out, const lf_parameter *p, size_t at)
{
    const char *type = emit_c_type(p);
    lf_scalar scalar = p->type.fields->scalar;
    if (emit_is_number(p)) {
        /* Unlike strtoll, strtoull keeps all 64 bits of a number of either sign. */
        fprintf(out, "    %1$s %2$s_ = (%1$s)%3$s(argv[%4$zu], NULL%5$s);\n", type, p->name,
                scalar >= LF_FLOAT32 ? "strtod" : "strtoull", at,
                scalar >= LF_FLOAT32 ? "" : ", 10");
        return;
    }
    fprintf(out,
            "    size_t %2$s_length;\n"
            "    %1$s *%2$s_ = (%1$s *)load(argv[%3$zu], %4$zu, &%2$s_length);\n",
            type, p->name, at, p->type.size);
    if (p->role == LF_VALUE)
        fprintf(out, "    insist(%s_length == 1, argv[%zu], \"a VALUE is one entry\");\n", p->name,
                at);
}

void emit_main(const emission *e)
{
    const signature *sig = &e->launch->signature;
    const lf_parameter *first = e->parameters, *end = first + sig->count;
    fputs(files_text, e->out);
    fprintf(e->out, "    insist(argc == %zu, argv[0], \"give ITEMS", FIRST_ARGUMENT + sig->count);
    for (const lf_parameter *p = first; p < end; p++)
        fprintf(e->out, " %s%s", p->name, emit_is_number(p) ? "" : ".raw");
    fputs("\");\n", e->out);
    for (size_t i = 0; i < sig->count; i++)
        put_input(e->out, &first[i], FIRST_ARGUMENT + i);
    int indent = fprintf(e->out, "    if (%s_run(", sig->name);
    fputs("(uint64_t)strtod(argv[1], NULL)", e->out);
    for (const lf_parameter *p = first; p < end; p++) {
        fprintf(e->out, ",\n%*s%s_", indent, "", p->name);
        if (p->role != LF_VALUE) fprintf(e->out, ", %s_length", p->name);
    }
    fputs("))\n        return 1;\n", e->out);
    for (size_t i = 0; i < sig->count; i++)
        if (first[i].role != LF_TABLE && first[i].role != LF_VALUE)
            fprintf(e->out, "    save(argv[%2$zu], %1$s_, %1$s_length * %3$zu);\n", first[i].name,
                    FIRST_ARGUMENT + i, first[i].type.size);
    fputs("    return 0;\n}\n#endif\n", e->out);
}
