# SPDX-License-Identifier: GPL-2.0-only OR MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/npu/nvidia,nvdla.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: NVIDIA Deep Learning Accelerator (NVDLA)

# The schema demands an address, and this reserved one stands for the project's issue tracker.
maintainers:
  - nvdla@noreply.invalid

description:
  The open-source NVDLA core, in any of its seven published configurations. It
  has a register window, one level-triggered interrupt, a port to system memory
  and, in the larger configurations, a second port to an SRAM. It has neither an
  MMU nor a soft reset. This is not the NVDLA of Tegra SoCs, which a
  microcontroller drives.

properties:
  compatible:
    oneOf:
      - enum:
          - nvidia,nv_small
          - nvidia,nv_small_256
          - nvidia,nv_small_256_full
          - nvidia,nv_medium_512
          - nvidia,nv_medium_1024_full
          - nvidia,nv_large
          - nvidia,nv_full
      - enum:
          - nvidia,nvdla_os_initial
          - nvidia,nvdla-1
          - nvidia,nvdla_2
        deprecated: true

  reg:
    maxItems: 1
    description:
      64 KiB is enough for all but nv_full's RUBIK engine, which is then left
      unused.

  interrupts:
    minItems: 1
    maxItems: 2
    description:
      The core has one line. Some generated trees list it twice.

  interrupt-names:
    minItems: 1
    maxItems: 2

  clocks:
    minItems: 1
    maxItems: 8
    description:
      All that must run for a register access or a job. The one named "core", or
      else the fastest, is taken to drive the engines.

  clock-names:
    minItems: 1
    maxItems: 8

  resets:
    minItems: 1
    maxItems: 4
    description:
      Together they reset this core and nothing else. Without them, there is no
      way back from a hang.

  power-domains:
    maxItems: 1

  iommus:
    maxItems: 1

  dma-coherent: true

  memory-region:
    maxItems: 1
    description:
      The memory that buffers come from, with or without shared-dma-pool and
      no-map. Several cores may name the same region.

  sram:
    maxItems: 1
    description:
      The CV-SRAM as the CPU sees it. It belongs to the cores that name it; name
      a partition if others use the same SRAM.

  nvidia,sram-address:
    $ref: /schemas/types.yaml#/definitions/uint64
    description:
      Where the CV-SRAM begins on the core's SRAM port, if not at the CPU's
      address.

  nvidia,shared-memory-ports:
    type: boolean
    description:
      Both memory ports see the same addresses, so either reaches any buffer.

  nvidia,config:
    $ref: /schemas/types.yaml#/definitions/string
    description:
      The configuration that was built, where neither the configuration ROM nor
      the compatible string tells the truth.
    enum:
      - nv_small
      - nv_small_256
      - nv_small_256_full
      - nv_medium_512
      - nv_medium_1024_full
      - nv_large
      - nv_full

required:
  - compatible
  - reg
  - interrupts

dependencies:
  nvidia,sram-address: [ sram ]

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    npu@10200000 {
        compatible = "nvidia,nv_large";
        reg = <0x10200000 0x20000>;
        interrupts = <GIC_SPI 176 IRQ_TYPE_LEVEL_HIGH>;
        clocks = <&clocks 0>, <&clocks 1>;
        clock-names = "core", "csb";
        resets = <&resets 0>;
        memory-region = <&nvdla_memory>;
        sram = <&cv_sram>;
    };
