# SPDX-License-Identifier: MIT
"""All seven configurations on one board, behind a GPU's render node and with bounce buffers on."""

import csv
import re

import pytest

from reference.cases import load_case
from support.networks import LENETS, Stream, check_lenet, check_run, devices, lenet
from vplib.spec import CONFIGS, KIB, MIB, Device

SRAM = {"nv_large": 1 * KIB, "nv_full": 4 * MIB}
DEVICES = [Device(config, sram=SRAM.get(config, 0), shared_ports=False) for config in CONFIGS]


@pytest.fixture
def guest(boot):
    return boot(*DEVICES, gpu=True, cpus=2, bootargs=("swiotlb=force",))


def together(guest, streams):
    starts = "".join(f'{each.command} >/dev/null & jobs="$jobs $!"\n' for each in streams)
    guest.sh(starts + "for job in $jobs; do wait $job; done")
    for stream in streams:
        stream.check()


def test_all_are_listed_although_a_gpu_holds_the_first_node(guest):
    listed = devices(guest)
    assert [device["config"] for device in listed] == list(CONFIGS)
    assert sorted(device["name"] for device in listed) == [
        f"/dev/dri/renderD{129 + index}" for index in range(len(CONFIGS))]


def test_the_gpus_node_is_refused(guest):
    result = guest.run("nvdla", "devices", "--device", "/dev/dri/renderD128", check=False)
    assert result.returncode == 1 and "not an NVDLA device" in result.stderr


def test_each_reports_its_true_parameters(test_data, guest):
    with open(test_data / "spec/configs.csv", newline="") as file:
        table = {row["parameter"]: row for row in csv.DictReader(file)}
    for device in devices(guest):
        facts = {name: row[device["config"]] for name, row in table.items()}
        assert f"v{device['register_map']}" == facts["register_map"]
        assert device["atomic_c"] == int(facts["mac_atomic_c_size"])
        assert device["atomic_k"] == int(facts["mac_atomic_k_size"])
        assert device["atom_size"] == int(facts["memory_atomic_size"])
        assert device["address_bits"] == int(facts["mem_address_width"])
        assert device["cbuf_size"] == (int(facts["cbuf_bank_number"]) * int(
            facts["cbuf_bank_width"]) * int(facts["cbuf_bank_depth"]))
        assert device["sram_size"] == SRAM.get(device["config"], 0)


@pytest.mark.parametrize("index", range(len(CONFIGS)), ids=CONFIGS)
def test_each_runs_the_example_by_its_node(index, guest):
    guest.run("nvdla-example", "/run/edges.ppm", devices(guest)[index]["name"])
    assert guest.counts(index)["operations"] > 0


def test_three_configurations_run_at_once(test_data, guest):
    together(guest, [Stream(guest, lenet(test_data, config), 30, CONFIGS.index(config))
                     for config in LENETS])


def test_two_networks_share_one_device(test_data, guest):
    resnet = load_case(test_data, "resnet18-cifar10.nv_small.int8")
    together(guest, [Stream(guest, lenet(test_data), 60), Stream(guest, resnet, 20)])


def test_alternating_inputs_with_bounce_buffers(test_data, guest):
    assert "swiotlb=force" in guest.run("cat", "/proc/cmdline").stdout
    together(guest, [Stream(guest, lenet(test_data), 100)])


@pytest.mark.parametrize("made_for, has", [("nv_small", "nv_full"), ("nv_full", "nv_small"),
                                           ("nv_large", "nv_small")])
def test_a_loadable_for_other_hardware_is_refused_untouched(made_for, has, test_data, guest,
                                                            tmp_path):
    index = CONFIGS.index(has)
    # An idle device is put to sleep, and that takes register writes too.
    guest.sh(f"echo on >/sys/bus/platform/devices/{guest.spec.slots[index][0].name}/power/control")
    writes = guest.counts(index)["writes"]
    arguments = lenet(test_data, made_for).runs[0].arguments(str(index), tmp_path)

    result = guest.run("nvdla", *arguments, check=False)

    reason = result.stderr.replace(arguments[1], "")
    assert result.returncode == 1 and made_for in reason and has in reason
    assert guest.counts(index)["writes"] == writes
    check_lenet(guest, test_data, index)


def test_a_network_uses_separate_sram(test_data, guest):
    case = load_case(test_data, "eltwise-sum-cvsram.nv_full.int8")
    check_run(guest, case.runs[0], CONFIGS.index("nv_full"))


def test_too_little_sram_is_refused_with_both_sizes(test_data, guest, tmp_path):
    run = load_case(test_data, "eltwise-sum-cvsram.nv_large.int8").runs[0]
    result = guest.run("nvdla", *run.arguments(str(CONFIGS.index("nv_large")), tmp_path),
                       check=False)
    assert result.returncode == 1
    assert re.search(r"24576 .*SRAM.* 1024", result.stderr)
