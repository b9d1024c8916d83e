// FNV-1a, for hash tables, file names and detecting damage. It is no defence against forgery.
#pragma once

#include <stdint.h>
#include <string.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

// Includes the terminator, so that "ab", "c" and "a", "bc" differ.
static inline uint64_t hash_string(uint64_t hash, const char *string) {
    return hash_bytes(hash, string, strlen(string) + 1);
}

// A quicker step for whole words. Its hashes are never written to a file, so it may change.
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_words(uint64_t hash, const int64_t *words, int count) {
    for (int i = 0; i < count; i++)
        hash = hash_word(hash, (uint64_t)words[i]);
    return hash;
}
