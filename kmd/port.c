// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the firmware needs from Linux. */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "kmd/device.h"

u32 dla_port_read(struct dla_port *port, u32 offset)
{
	return readl(port->registers + offset);
}

void dla_port_write(struct dla_port *port, u32 offset, u32 value)
{
	/* nvdla_lock() and nvdla_unlock() have the barriers. */
	writel_relaxed(value, port->registers + offset);
}

u64 dla_port_now(struct dla_port *port)
{
	return ktime_get_ns();
}

void *dla_port_alloc(size_t size)
{
	return kvzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

void dla_port_free(void *memory)
{
	kvfree(memory);
}
