// As much of GNU's getopt_long as the utility needs, since MSVC has none. Operands may stand among
// the options, and end up after them. A long option may be shortened while it stays unambiguous.
#pragma once

enum { no_argument, required_argument };

struct option {
    const char *name;
    int has_arg;
    int *flag; // Must be NULL.
    int val;
};

extern char *optarg;
extern int optind;

// The short options must take no value, and `index` must be NULL. One command line can be read.
int getopt_long(int argc, char **argv, const char *short_options, const struct option *options,
                const int *index);
