"""Files that only their owner can read, on Windows. It ignores a file's mode, and copies the folder's rights."""

import ctypes
import os
import sys
from ctypes import wintypes
from functools import cache
from typing import Any

assert sys.platform == "win32"

import msvcrt  # noqa: E402

GENERIC_WRITE, SHARE_READ_WRITE, CREATE_NEW, NORMAL_FILE = 0x40000000, 3, 1, 0x80
TOKEN_QUERY, TOKEN_USER = 8, 1
THIS_PROCESS = INVALID_HANDLE = wintypes.HANDLE(-1)

_kernel, _security = (ctypes.WinDLL(name, use_last_error=True) for name in ("kernel32", "advapi32"))
_kernel.CreateFileW.restype = wintypes.HANDLE


class _Rights(ctypes.Structure):
    """Windows' SECURITY_ATTRIBUTES."""

    _fields_ = (("size", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inheritable", wintypes.BOOL))


def create_private(path: str) -> int:
    """The descriptor of a new file. Its rights are set as it is made, so nobody else can open it in between."""
    rights = ctypes.byref(_owner_only())
    handle = _kernel.CreateFileW(path, GENERIC_WRITE, SHARE_READ_WRITE, rights, CREATE_NEW, NORMAL_FILE, None)
    _check(handle != INVALID_HANDLE.value)
    return msvcrt.open_osfhandle(handle, os.O_WRONLY | os.O_NOINHERIT)


@cache
def _owner_only() -> _Rights:
    # Nothing is inherited (P). The system and the administrators stand for root; the owner (OW) is the user as a file
    # server knows them. The user is named too, since what an elevated program makes is owned by the administrators.
    text = "D:P" + "".join(f"(A;;FA;;;{who})" for who in (_user(), "OW", "SY", "BA"))
    descriptor = wintypes.LPVOID()
    _check(_security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, 1, ctypes.byref(descriptor), None))
    return _Rights(ctypes.sizeof(_Rights), descriptor, False)


def _user() -> str:
    """The user's security identifier, such as S-1-5-21-…-1001."""
    token, text, used = wintypes.HANDLE(), wintypes.LPWSTR(), wintypes.DWORD()
    found = (wintypes.LPVOID * 32)()  # a TOKEN_USER, which begins with the identifier's address
    _check(_security.OpenProcessToken(THIS_PROCESS, TOKEN_QUERY, ctypes.byref(token)))
    try:
        _check(_security.GetTokenInformation(token, TOKEN_USER, found, ctypes.sizeof(found), ctypes.byref(used)))
        _check(_security.ConvertSidToStringSidW(wintypes.LPVOID(found[0]), ctypes.byref(text)))
        return str(text.value)
    finally:
        _kernel.LocalFree(text)
        _kernel.CloseHandle(token)


def _check(succeeded: Any) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
