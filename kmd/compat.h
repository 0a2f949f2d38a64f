/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Every difference between the supported kernels. The HAVE_ macros come from probes/probes.c. */
#ifndef NVDLA_COMPAT_H
#define NVDLA_COMPAT_H

#include <linux/dma-buf.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "kmd/probed.h"

#ifdef HAVE_VOID_REMOVE
#define NVDLA_DEFINE_REMOVE(name, function)	\
static void name(struct platform_device *pdev)	\
{						\
	function(pdev);				\
}
#else
#define NVDLA_DEFINE_REMOVE(name, function)	\
static int name(struct platform_device *pdev)	\
{						\
	return function(pdev), 0;		\
}
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifdef HAVE_STRING_NAMESPACES
#define NVDLA_IMPORT_DMA_BUF	MODULE_IMPORT_NS("DMA_BUF")
#else
#define NVDLA_IMPORT_DMA_BUF	MODULE_IMPORT_NS(DMA_BUF)
#endif

#ifndef HAVE_DMA_BUF_UNLOCKED
#define dma_buf_map_attachment_unlocked		dma_buf_map_attachment
#define dma_buf_unmap_attachment_unlocked	dma_buf_unmap_attachment
#define dma_buf_vmap_unlocked			dma_buf_vmap
#define dma_buf_vunmap_unlocked			dma_buf_vunmap
#endif

#if !defined(HAVE_IOSYS_MAP) && defined(HAVE_DMA_BUF_MAP)
#define iosys_map dma_buf_map
#endif

/* NVDLA_DEFINE_VMAP() makes a dma_buf_ops callback of a function that returns an address. */
#if defined(HAVE_IOSYS_MAP) || defined(HAVE_DMA_BUF_MAP)
#define NVDLA_VMAP_ARGUMENT struct iosys_map *map

#define NVDLA_DEFINE_VMAP(name, function)				\
static int name(struct dma_buf *dmabuf, struct iosys_map *map)		\
{									\
	*map = (struct iosys_map) { .vaddr = function(dmabuf) };	\
	return map->vaddr ? 0 : -ENOMEM;				\
}

static inline int nvdla_dma_buf_copy(struct dma_buf *dmabuf, size_t offset, void *to, size_t size)
{
	struct iosys_map map;
	int error = dma_buf_vmap_unlocked(dmabuf, &map);

	if (error)
		return error;

	if (map.is_iomem)
		memcpy_fromio(to, map.vaddr_iomem + offset, size);
	else
		memcpy(to, map.vaddr + offset, size);
	dma_buf_vunmap_unlocked(dmabuf, &map);
	return 0;
}
#else
#define NVDLA_VMAP_ARGUMENT void *vaddr

#define NVDLA_DEFINE_VMAP(name, function)	\
static void *name(struct dma_buf *dmabuf)	\
{						\
	return function(dmabuf);		\
}

static inline int nvdla_dma_buf_copy(struct dma_buf *dmabuf, size_t offset, void *to, size_t size)
{
	void *vaddr = dma_buf_vmap(dmabuf);

	if (!vaddr)
		return -ENOMEM;

	memcpy(to, vaddr + offset, size);
	dma_buf_vunmap(dmabuf, vaddr);
	return 0;
}
#endif

/* Members of struct drm_driver and struct file_operations that only some kernels ask for. */
#ifdef HAVE_DRIVER_DATE
#define NVDLA_DRIVER_DATE	.date = "0",
#else
#define NVDLA_DRIVER_DATE
#endif

#ifdef HAVE_DRIVER_PRIME_MMAP
#define NVDLA_DRIVER_PRIME					\
	.prime_handle_to_fd = drm_gem_prime_handle_to_fd,	\
	.prime_fd_to_handle = drm_gem_prime_fd_to_handle,
#else
#define NVDLA_DRIVER_PRIME
#endif

#ifdef FOP_UNSIGNED_OFFSET
#define NVDLA_FOP_FLAGS		.fop_flags = FOP_UNSIGNED_OFFSET,
#else
#define NVDLA_FOP_FLAGS
#endif

#endif
