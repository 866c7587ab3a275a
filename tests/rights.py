"""Who may read a file, as the system tells it."""

import ctypes
import os
import re


def others_may_read(path):
    if os.name != "nt":
        return bool(path.stat().st_mode & 0o077)
    security, rights_only = ctypes.WinDLL("advapi32"), 4
    descriptor, used, text = ctypes.create_string_buffer(65536), ctypes.c_ulong(), ctypes.c_wchar_p()
    assert security.GetFileSecurityW(str(path), rights_only, descriptor, len(descriptor), ctypes.byref(used))
    assert security.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, rights_only, ctypes.byref(text), None
    )
    # Everyone, signed-in users, this computer's users, and the domain's.
    return bool({"WD", "AU", "BU", "DU"} & set(re.findall(r"\(A;[^)]*;([^;)]*)\)", text.value)))
