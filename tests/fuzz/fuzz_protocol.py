# SPDX-License-Identifier: MIT
"""Seeds: conversations such as NVIDIA's client has, and one with a file of several pieces."""

RUNS = 30000
FLAGS = ["-close_fd_mask=3"]

RESULTS = [b"GET_NUMOUTPUTS", b"GET_OUTPUT", b"0", b"GET_OUTPUT", b"2"]
CONVERSATIONS = [
    [b"GET_WELCOME", b"READ_FLATBUF", b"c", b"RUN_FLATBUF", *RESULTS, b"SHUTDOWN"],
    [b"READ_FLATBUF", b"a", b"QUERY_FLATBUF", b"RUN_IMAGE_a.pgm", b"P5", *RESULTS],
    [b"READ_FLATBUF", b"!", b"RUN_FLATBUF", *RESULTS],
    [b"READ_FLATBUF", bytes(70000), b"RUN_FLATBUF"],
]


def write_seeds(folder):
    for index, messages in enumerate(CONVERSATIONS):
        (folder / str(index)).write_bytes(b"".join(b"%d\n%s" % (len(m), m) for m in messages))
