#!/usr/bin/env python3
"""topten.py LOG [ROOT]: topten.c through ctypes, with no structure copied."""

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p

# It needs libpmclog, so that library's names are found through it too.
lib = ctypes.CDLL("libpmcimage.so.1", use_errno=True)


def declare(name: str, result: type, *arguments: type) -> None:
    function = getattr(lib, name)
    function.restype = result
    function.argtypes = arguments


declare("pmclog_error_text", c_char_p, c_void_p, c_char_p, c_size_t)
declare("pmclog_file_open", c_void_p, c_char_p, c_void_p)
declare("pmcimage_set_new", c_void_p)
declare("pmcimage_set_add_root", c_int, c_void_p, c_char_p)
declare("pmcimage_profile_new", c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)
declare("pmcimage_profile_top", c_void_p, c_void_p, c_size_t, POINTER(c_uint64), c_void_p)
declare("pmcimage_frame_name", c_char_p, c_void_p)


def main(path: bytes, roots: list[bytes]) -> None:
    images = lib.pmcimage_set_new()
    if not images or any(lib.pmcimage_set_add_root(images, root) for root in roots):
        sys.exit(os.strerror(ctypes.get_errno()))

    error = ctypes.create_string_buffer(c_int64.in_dll(lib, "PMCLOG_ERROR_SIZE").value)
    log = lib.pmclog_file_open(path, error)
    profile = log and lib.pmcimage_profile_new(images, log, None, error)
    if not profile:
        text = ctypes.create_string_buffer(256)
        sys.exit(lib.pmclog_error_text(error, text, len(text)).decode())

    weight = c_uint64()
    for rank in range(10):
        frame = lib.pmcimage_profile_top(profile, rank, weight, None)
        if frame and weight.value > 0:
            sys.stdout.buffer.write(b"%8d %s\n" % (weight.value, lib.pmcimage_frame_name(frame)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: topten.py LOG [ROOT]")
    main(os.fsencode(sys.argv[1]), [os.fsencode(root) for root in sys.argv[2:]])
