#include "platform/windows/ownership.h"

#include <aclapi.h>

static PSID find_user(user_buffer *buffer) {
    DWORD size = 0;
    *buffer = (user_buffer){0};
    GetTokenInformation(GetCurrentProcessToken(), TokenUser, buffer, sizeof *buffer, &size);
    return buffer->token.User.Sid;
}

// The owner is named, since an administrator's new files would belong to all administrators.
SECURITY_ATTRIBUTES *for_user_alone(private_access *access) {
    PSID user = find_user(&access->user);
    ACL *allowed = &access->allowed.list;
    InitializeAcl(allowed, sizeof access->allowed, ACL_REVISION);
    AddAccessAllowedAceEx(allowed, ACL_REVISION, OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE,
                          FILE_ALL_ACCESS, user);
    InitializeSecurityDescriptor(&access->descriptor, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorOwner(&access->descriptor, user, FALSE);
    SetSecurityDescriptorDacl(&access->descriptor, TRUE, allowed, FALSE);
    SetSecurityDescriptorControl(&access->descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
    access->attributes = (SECURITY_ATTRIBUTES){sizeof access->attributes, &access->descriptor};
    return &access->attributes;
}

bool is_owned_by_user(HANDLE file) {
    PSID owner = NULL;
    PSECURITY_DESCRIPTOR descriptor = NULL;
    if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL, NULL, NULL,
                        &descriptor) != ERROR_SUCCESS)
        return false;
    user_buffer user;
    bool is_owned = owner && EqualSid(owner, find_user(&user));
    LocalFree(descriptor);
    return is_owned;
}
