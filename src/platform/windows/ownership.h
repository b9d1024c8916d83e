// Files that are the user's alone.
#pragma once

#include "platform/windows/win32.h"

typedef union user_buffer {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user_buffer;

// Its parts point at one another, so it must not be copied.
typedef struct private_access {
    SECURITY_ATTRIBUTES attributes;
    SECURITY_DESCRIPTOR descriptor;
    user_buffer user;
    union {
        ACL list;
        char room[sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE];
    } allowed;
} private_access;

// Fills `access`, and returns the attributes for a new file or folder that the user owns and nobody
// else may open.
SECURITY_ATTRIBUTES *for_user_alone(private_access *access);

// The file must be open for reading.
bool is_owned_by_user(HANDLE file);
