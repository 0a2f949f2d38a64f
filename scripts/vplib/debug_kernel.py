# SPDX-License-Identifier: MIT
"""A small kernel with KASAN, lockdep and the other checkers, built from Debian's source."""

import shutil
import subprocess
from pathlib import Path

from .debian import Archive
from .host import CACHE, JOBS, PlatformError, environment, locked, progress, run
from .toolchain import ARM64

SOURCE_PACKAGE = "linux-source-6.12"
FRAGMENT = Path(__file__).with_name("debug.config")
ROOT = CACHE / "debug-kernel"
PROGRESS_EVERY = 100


class DebugKernel:
    name = "debug"
    toolchain = ARM64

    def make_variables(self) -> list[str]:
        return ["ARCH=arm64", f"CROSS_COMPILE={ARM64.prefix}"]

    def headers(self) -> Path:
        self._ensure_built()
        return ROOT / "build"

    def boot_files(self) -> Path:
        self._ensure_built()
        return ROOT / "boot"

    def _ensure_built(self) -> None:
        """Unlike a download, an interrupted or outdated build is continued, not begun again."""
        stamp = ROOT / "built.config"
        with locked(ROOT):
            if stamp.exists() and stamp.read_text() == FRAGMENT.read_text():
                return
            stamp.unlink(missing_ok=True)
            if not (ROOT / "source").exists():
                fetch_source()
            make = ["make", "-C", f"{ROOT}/source", f"O={ROOT}/build", *self.make_variables()]
            configure(make)
            compile_kernel(make)
            collect()
            shutil.copyfile(FRAGMENT, stamp)


def fetch_source() -> None:
    progress(f"downloading {SOURCE_PACKAGE} into {ROOT}")
    work = ROOT / "unpacking"
    shutil.rmtree(work, ignore_errors=True)
    Archive("bookworm-security", "arm64").unpack([SOURCE_PACKAGE], work)
    run(["tar", "-xf", f"usr/src/{SOURCE_PACKAGE}.tar.xz", "--no-same-owner"], cwd=work)
    (work / SOURCE_PACKAGE).rename(ROOT / "source")
    shutil.rmtree(work)


def configure(make: list[str]) -> None:
    config = ROOT / "build/.config"
    run([*make, "tinyconfig"])
    config.write_text(config.read_text() + FRAGMENT.read_text())
    run([*make, "olddefconfig"])
    wanted = {line for line in FRAGMENT.read_text().splitlines() if line.startswith("CONFIG_")}
    lost = wanted - set(config.read_text().splitlines())
    if lost:
        raise PlatformError(f"the debug kernel cannot have {', '.join(sorted(lost))}")


def compile_kernel(make: list[str]) -> None:
    progress("building the debug kernel: about 1,000 files, 10 to 20 CPU-minutes")
    with subprocess.Popen([*make, f"-j{JOBS}", "Image", "modules"], env=environment(),
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as build:
        assert build.stdout
        compiled = (line for line in build.stdout if line.startswith("  CC "))
        for count, _ in enumerate(compiled, 1):
            if count % PROGRESS_EVERY == 0:
                progress(f"{count} files compiled")
    if build.returncode:
        raise PlatformError("the debug kernel did not build")


def collect() -> None:
    modules = ROOT / "boot/modules"
    modules.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ROOT / "build/arch/arm64/boot/Image", ROOT / "boot/Image")
    # Kconfig makes a module of the helper that only vgem selects.
    shutil.copy(ROOT / "build/drivers/gpu/drm/drm_shmem_helper.ko", modules)
    shutil.copy(ROOT / "build/drivers/gpu/drm/vgem/vgem.ko", modules)
    (modules / "modules.dep").write_text("drm_shmem_helper.ko:\nvgem.ko: drm_shmem_helper.ko\n")
