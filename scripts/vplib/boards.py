# SPDX-License-Identifier: MIT
"""How real boards describe their NVDLA, as far as an arm64 guest can show it."""

from .spec import GIB, KIB, MIB, RAM_BASE, Device, Region, Spec

BOARDS = {
    "default": Spec(),
    # Its tree does not say that the device reaches only the fourth gibibyte.
    "nvidia": Spec(
        devices=(Device("nv_full", "nvidia,nvdla_os_initial", 128 * KIB,
                        Region("unlisted", 3 * GIB, 1 * GIB), reset=False),),
        parameters=("pool=1G@0xc0000000",)),
    "zynqmp": Spec(
        devices=(Device("nv_small", "xlnx,NV-nvdla-wrapper-1.0", 64 * KIB, Region("no-map"),
                        shared_ports=False, reset=False, clocks=("csb_clk", "m_axi_clk"),
                        interrupts=2),)),
    "zynq7000": Spec(
        devices=(Device("nv_small", window=128 * KIB, region=Region("pool"), shared_ports=False,
                        reset=False),),
        arch="armhf"),
    "chipyard": Spec(
        devices=(Device("nv_large", sram=1 * KIB, shared_ports=False, reset=False,
                        coherent=True),)),
    "esp": Spec(
        devices=2 * (Device("nv_small", "sld,nv_small", 1 * MIB,
                            Region("pool", RAM_BASE + 640 * MIB, 128 * MIB), shared_ports=False,
                            reset=False),)),
    "jh7100": Spec(
        devices=(Device("nv_large", "nvidia,nvdla_os_initial",
                        region=Region("bare", RAM_BASE + 768 * MIB, 128 * MIB),
                        shared_ports=False, reset=False),)),
}
