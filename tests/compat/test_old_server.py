# SPDX-License-Identifier: MIT
"""nvdla_runtime -s, with good clients and bad. Each test has its own server, on a free port."""

import contextlib
import os
import re
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from commands.networks import copy_network
from commands.pictures import GREY, HEIGHT, WIDTH, pnm, write
from reference.cases import Case

PASSED, FAILED = b"[OK] Test PASSED!", b"[OK] Test FAILED!"
SHAPE = (1, 1, HEIGHT, WIDTH)
MAX_CLIENTS = 16


class Client:
    def __init__(self, address):
        self.socket = socket.create_connection(address, timeout=120)
        self.stream = self.socket.makefile("rb")

    def send(self, *messages):
        self.socket.sendall(b"".join(b"%d\n%s" % (len(text), text) for text in messages))

    def ask(self, *messages):
        self.send(*messages)
        return self.stream.read(int(self.stream.readline()))

    def load(self, path):
        self.send(b"READ_FLATBUF", Path(path).read_bytes())

    def close(self):
        """With a reset, like NVIDIA's client."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.stream.close()
        self.socket.close()


class Server:
    def __init__(self, build, options):
        self.process = subprocess.Popen(
            [build / "bin/nvdla_runtime", "-s", "--port", "0", *options],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.clients = []

    def wait_until_ready(self):
        where = re.match(r"using (.*), listening at port:(\d+)$", self.process.stdout.readline())
        assert self.process.stdout.readline() == "Ready for Client Connection...\n"
        self.address = where[1], int(where[2])

    def connect(self):
        self.clients.append(Client(self.address))
        return self.clients[-1]

    def shut_down(self):
        """Returns the complaints. The server must have outlived them, in every process."""
        assert self.connect().ask(b"SHUTDOWN") == b"ACK_SHUTDOWN"
        output, errors = self.process.communicate(timeout=120)
        assert self.process.returncode == 0 and output.endswith("Test pass\n")
        assert "process ended" not in errors
        return errors

    def stop(self):
        self.process.kill()
        self.process.communicate(timeout=120)
        for client in self.clients:
            with contextlib.suppress(OSError):
                client.close()


@pytest.fixture
def serve(build):
    with contextlib.ExitStack() as stack:
        def start(*options):
            server = Server(build, options)
            stack.callback(server.stop)
            server.wait_until_ready()
            return server

        yield start


def test_results_equal_the_commands(serve, runtime):
    network, image = copy_network(SHAPE, "fp16"), write("a.pgm", pnm(GREY))
    runtime("--loadable", network, "--image", image, "--normalize", "255")
    files = {name: Path(name).read_bytes() for name in os.listdir()}
    server = serve("--normalize", "255")
    client = server.connect()
    assert client.ask(b"GET_WELCOME") == b"Hello World!"
    assert client.ask(b"QUERY_FLATBUF") == b"NO"
    client.load(network)
    assert client.ask(b"QUERY_FLATBUF") == b"YES"
    for name, samples in (b"a.pgm", 255 - GREY), (b"my_seven.pgm", GREY):
        assert client.ask(b"RUN_IMAGE_" + name, pnm(samples)) == PASSED
        assert client.ask(b"GET_NUMOUTPUTS") == b"1"
        assert (client.ask(b"GET_OUTPUT", b"0") == files["output.dimg"]) == (samples is GREY)
    client.close()
    assert server.connect().ask(b"QUERY_FLATBUF") == b"NO"
    assert server.shut_down() == ""
    assert {name: Path(name).read_bytes() for name in os.listdir()} == files


def test_each_output_has_its_index(serve):
    images = [write("a.pgm", pnm(GREY * 0)), write("b.pgm", pnm(GREY * 0 + 255))]
    client = serve("--image", images[0], "--image", images[1]).connect()
    client.load(copy_network(SHAPE, count=2))
    assert client.ask(b"RUN_FLATBUF") == PASSED
    assert client.ask(b"GET_NUMOUTPUTS") == b"2"
    assert [client.ask(b"GET_OUTPUT", index)[-1] for index in (b"0", b"1")] == [0, 127]
    for index in b"2", b"-1", b"", b"0x", b"4294967296":
        assert client.ask(b"GET_OUTPUT", index).startswith(b"[ERR] there is no output")


@pytest.mark.parametrize("config", ["nv_full", "nv_small"])
def test_the_regression_files_give_the_published_results(serve, test_data, config):
    client = serve("--device", f"sim:{config}").connect()
    published = sorted(test_data.glob(f"networks/nvidia-*.{config}/golden/output.dimg"))
    assert published
    for path in published:
        client.load(Case(path.parent.parent).loadable)
        assert client.ask(b"RUN_FLATBUF") == PASSED, path
        assert client.ask(b"GET_OUTPUT", b"0") == path.read_bytes(), path


def test_a_failed_run_has_no_outputs(serve):
    server = serve()
    client = server.connect()
    network = copy_network(SHAPE)
    assert client.ask(b"RUN_FLATBUF") == FAILED
    for failing in ([b"RUN_IMAGE_\x1b[2Jx", b"P5 1 1 255 x"],
                    [b"READ_FLATBUF", Path(network).read_bytes()[:-300], b"RUN_FLATBUF"]):
        client.load(network)
        assert client.ask(b"RUN_IMAGE_a", pnm(GREY)) == PASSED
        assert client.ask(*failing) == FAILED
        assert client.ask(b"GET_NUMOUTPUTS") == b"0"
        assert client.ask(b"GET_OUTPUT", b"0").startswith(b"[ERR]")
    errors = server.shut_down()
    assert "sent no loadable" in errors and "?[2Jx: the image is 1x1x1" in errors


@pytest.mark.parametrize("data, reason", [
    (b"GET / HTTP/1.0\r\n", "must begin with its length"),
    (b"-1\n", "must begin with its length"),
    (b"9" * 400, "must begin with its length"),
    (b"513\n", "beyond the limit of 512"),
    (b"12\nREAD_FLATBUF536870913\n", "beyond the limit of 536870912"),
    (b"12\nREAD_FLATBUF536870912\nabc", "cut short"),
    (b"0\n", "is not a command"),
    (b"9\nSHUTDOWN\0", '"SHUTDOWN?" is not a command'),
])
def test_a_bad_client_is_told_why_and_dropped(serve, data, reason):
    server = serve()
    client = server.connect()
    client.socket.sendall(data)
    client.socket.shutdown(socket.SHUT_WR)
    assert reason.encode() in client.stream.read()
    assert reason in server.shut_down()


def test_a_client_may_vanish_before_its_reply(serve):
    server = serve()
    client = server.connect()
    client.load(copy_network((1, 32, 256, 256)))
    assert client.ask(b"RUN_FLATBUF") == PASSED
    client.send(*[b"GET_OUTPUT", b"0"] * 50)
    client.close()
    assert server.connect().ask(b"GET_WELCOME") == b"Hello World!"
    server.shut_down()


def test_a_silent_client_holds_up_nobody(serve):
    server = serve()
    silent = server.connect()
    assert silent.ask(b"GET_WELCOME") == b"Hello World!"
    server.shut_down()
    assert silent.stream.read() == b""


def test_silent_clients_lose_their_places(serve):
    server = serve("--client-timeout", "1")
    silent = [server.connect() for _ in range(MAX_CLIENTS)]
    assert "silent for too long" in server.shut_down()
    assert any(b"silent for too long" in client.stream.read() for client in silent)


def test_it_listens_on_loopback_unless_told(serve, runtime):
    host, port = serve().address
    assert host == "127.0.0.1"
    assert "Address already in use" in runtime("-s", "--port", port, check=False).stderr
    other = serve("--listen", "127.0.0.2")
    assert other.address[0] == "127.0.0.2"
    other.shut_down()
