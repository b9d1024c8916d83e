// What these programs need beyond standard C.
//
//   FAIL                           prints the program's name and a formatted message, and exits
//   seek_far                       is fseek with an offset of 64 bits
//   make_standard_streams_binary   keeps the system from translating the ends of lines
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>

#define FAIL(...)                                                                                  \
    (fprintf(stderr, "%s: ", __argv[0]), fprintf(stderr, __VA_ARGS__), fputc('\n', stderr),        \
     exit(EXIT_FAILURE))
#define seek_far _fseeki64

static inline void make_standard_streams_binary(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
}
#else
#include <err.h>

#define FAIL(...) errx(EXIT_FAILURE, __VA_ARGS__)
#define seek_far fseek

static inline void make_standard_streams_binary(void) {
}
#endif
