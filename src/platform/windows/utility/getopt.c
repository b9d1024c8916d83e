#include "platform/windows/include/getopt.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;

// How many operands have been passed over. They stand from optind on, before the unread words.
static int operands;

// Moves the next unread word to before the operands, and returns it.
static char *take_word(char **argv) {
    char *word = argv[optind + operands];
    memmove(&argv[optind + 1], &argv[optind], (size_t)operands * sizeof *argv);
    argv[optind++] = word;
    return word;
}

static int refuse(const char *program, const char *word, const char *fault) {
    fprintf(stderr, "%s: option '%s' %s\n", program, word, fault);
    return '?';
}

// Returns how many options the name may stand for, and sets *found to one of them.
static int find_option(const struct option *options, const char *name, size_t length,
                       const struct option **found) {
    int matches = 0;
    for (const struct option *o = options; o->name; o++) {
        if (strncmp(o->name, name, length) != 0)
            continue;
        *found = o;
        if (o->name[length] == '\0')
            return 1;
        matches++;
    }
    return matches;
}

static int read_long_option(int argc, char **argv, char *word, const struct option *options) {
    char *name = word + strlen("--");
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    int matches = find_option(options, name, length, &found);
    if (matches != 1)
        return refuse(argv[0], word, matches == 0 ? "is unknown" : "is ambiguous");
    optarg = name[length] == '=' ? name + length + 1 : NULL;
    if (found->has_arg == no_argument)
        return optarg ? refuse(argv[0], word, "takes no value") : found->val;
    if (!optarg && optind + operands == argc)
        return refuse(argv[0], word, "needs a value");
    if (!optarg)
        optarg = take_word(argv);
    return found->val;
}

static bool is_operand(const char *word) {
    return word[0] != '-' || word[1] == '\0';
}

int getopt_long(int argc, char **argv, const char *short_options, const struct option *options,
                const int *index) {
    (void)index;
    while (optind + operands < argc && is_operand(argv[optind + operands]))
        operands++;
    if (optind + operands >= argc)
        return -1;
    char *word = take_word(argv);
    if (word[1] == '-')
        return word[2] == '\0' ? -1 : read_long_option(argc, argv, word, options);
    if (word[2] == '\0' && strchr(short_options, word[1]))
        return word[1];
    return refuse(argv[0], word, "is unknown");
}
