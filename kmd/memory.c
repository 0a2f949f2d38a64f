// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Allocates, imports, synchronises and frees the memory behind buffers. */
#include <drm/nvdla_drm.h>
#include <linux/dma-direct.h>
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/kmemleak.h>
#include <linux/slab.h>

#include "kmd/compat.h"
#include "kmd/memory.h"

/* The size is the user's choice, so failure is neither worth a log line nor a killed process. */
#define BUFFER_GFP (GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

/* Memory that nobody owns, and that cannot be freed until its device has been probed again. */
static DEFINE_MUTEX(parked_lock);
static LIST_HEAD(parked);

static struct nvdla_memory *create(const struct nvdla_heap *heap, size_t size)
{
	struct nvdla_memory *memory = kzalloc(sizeof(*memory), GFP_KERNEL_ACCOUNT);

	if (memory) {
		memory->dev = get_device(heap->dev);
		memory->size = size;
	}
	return memory;
}

static void destroy(struct nvdla_memory *memory)
{
	sg_free_table(&memory->pages);
	put_device(memory->dev);
	kfree(memory);
}

/* When a region is full, the DMA API takes other memory, which the device may not reach. */
static bool strayed(const struct nvdla_heap *heap, const struct nvdla_memory *memory)
{
	phys_addr_t start = dma_to_phys(memory->dev, memory->dma);

	return heap->region && (start < heap->region->base ||
				start - heap->region->base + memory->size > heap->region->size);
}

static int alloc_coherent(const struct nvdla_heap *heap, struct nvdla_memory *memory)
{
	struct device *dev = memory->dev;
	int error = 0;

	memory->kind = NVDLA_MEMORY_COHERENT;
	memory->cached = heap->coherent && !heap->pageless;
	memory->vaddr = dma_alloc_wc(dev, memory->size, &memory->dma, BUFFER_GFP);
	if (!memory->vaddr)
		return -ENOMEM;

	if (strayed(heap, memory))
		error = -ENOMEM;
	else if (heap->pageless)
		memory->phys = dma_to_phys(dev, memory->dma);
	else
		error = dma_get_sgtable_attrs(dev, &memory->pages, memory->vaddr, memory->dma,
					      memory->size, DMA_ATTR_WRITE_COMBINE);
	if (error)
		dma_free_wc(dev, memory->size, memory->vaddr, memory->dma);
	return error;
}

static int alloc_cached(const struct nvdla_heap *heap, struct nvdla_memory *memory)
{
	struct page *page;

	if (sg_alloc_table(&memory->pages, 1, GFP_KERNEL))
		return -ENOMEM;

	page = dma_alloc_pages(memory->dev, memory->size, &memory->dma, DMA_BIDIRECTIONAL,
			       BUFFER_GFP);
	if (page && strayed(heap, memory)) {
		dma_free_pages(memory->dev, memory->size, page, memory->dma, DMA_BIDIRECTIONAL);
		page = NULL;
	}
	if (!page) {
		sg_free_table(&memory->pages);
		return -ENOMEM;
	}

	sg_set_page(memory->pages.sgl, page, memory->size, 0);
	memory->kind = NVDLA_MEMORY_PAGES;
	memory->vaddr = page_address(page);
	memory->cached = true;
	memory->needs_sync = true;
	/* So far, the zeroes may be in the cache alone. */
	nvdla_memory_sync(memory, 0, memory->size, NVDLA_SYNC_TO_DEVICE);
	return 0;
}

static int alloc_system(const struct nvdla_heap *heap, struct nvdla_memory *memory, bool cached)
{
	/*
	 * Coherent memory of a coherent device is cached anyway. Cached pages must be contiguous
	 * even behind an IOMMU, so they can fail where uncached ones succeed.
	 */
	if (cached && !heap->coherent && !heap->pageless && !alloc_cached(heap, memory))
		return 0;
	return alloc_coherent(heap, memory);
}

/* The memory is zeroed. @flags are NVDLA_GEM_ flags. */
struct nvdla_memory *nvdla_memory_alloc(const struct nvdla_heap *heap, size_t size, u32 flags)
{
	struct nvdla_memory *memory;
	int error;

	if ((flags & NVDLA_GEM_SRAM) && !heap->sram)
		return ERR_PTR(heap->sram_size ? -ENOMEM : -EOPNOTSUPP);

	memory = create(heap, size);
	if (!memory)
		return ERR_PTR(-ENOMEM);

	memory->sram = flags & NVDLA_GEM_SRAM;
	if (memory->sram || heap->pool)
		error = nvdla_pool_alloc(heap, memory);
	else
		error = alloc_system(heap, memory, flags & NVDLA_GEM_CACHED);
	if (!error)
		return memory;

	destroy(memory);
	return ERR_PTR(error);
}

static bool is_contiguous(struct sg_table *table, size_t size)
{
	dma_addr_t next = sg_dma_address(table->sgl);
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_dma_sg(table, sg, i) {
		if (sg_dma_address(sg) != next)
			break;
		next += sg_dma_len(sg);
	}
	return next - sg_dma_address(table->sgl) >= size;
}

/* Caches are maintained through the linear map, which leaves out no-map regions and devices. */
static bool is_system_ram(struct device *dev, dma_addr_t dma)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);
	phys_addr_t phys = domain ? iommu_iova_to_phys(domain, dma) : 0;

	return region_intersects(phys ?: dma_to_phys(dev, dma), 1, IORESOURCE_SYSTEM_RAM,
				 IORES_DESC_NONE) == REGION_INTERSECTS;
}

static int map_import(struct nvdla_memory *memory)
{
	struct sg_table *table;

	table = dma_buf_map_attachment_unlocked(memory->attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(table))
		return PTR_ERR(table);

	if (!is_contiguous(table, memory->size)) {
		dma_buf_unmap_attachment_unlocked(memory->attachment, table, DMA_BIDIRECTIONAL);
		return -EINVAL;
	}

	memory->imported = table;
	memory->dma = sg_dma_address(table->sgl);
	memory->needs_sync = is_system_ram(memory->dev, memory->dma) &&
			     dma_need_sync(memory->dev, memory->dma);
	return 0;
}

struct nvdla_memory *nvdla_memory_import(const struct nvdla_heap *heap, struct dma_buf *dmabuf)
{
	struct nvdla_memory *memory = create(heap, dmabuf->size);
	int error;

	if (!memory)
		return ERR_PTR(-ENOMEM);

	memory->kind = NVDLA_MEMORY_IMPORTED;
	memory->attachment = dma_buf_attach(dmabuf, memory->dev);
	error = PTR_ERR_OR_ZERO(memory->attachment);
	if (error)
		goto destroy;

	error = map_import(memory);
	if (error)
		goto detach;

	get_dma_buf(dmabuf);
	return memory;

detach:
	dma_buf_detach(dmabuf, memory->attachment);
destroy:
	destroy(memory);
	return ERR_PTR(error);
}

static void release_import(struct nvdla_memory *memory)
{
	struct dma_buf *dmabuf = memory->attachment->dmabuf;

	/* Unmapping invalidates, which would drop whatever the CPU has written since the last job. */
	nvdla_memory_sync(memory, 0, memory->size, NVDLA_SYNC_TO_DEVICE);
	dma_buf_unmap_attachment_unlocked(memory->attachment, memory->imported, DMA_BIDIRECTIONAL);
	dma_buf_detach(dmabuf, memory->attachment);
	dma_buf_put(dmabuf);
}

static void release(struct nvdla_memory *memory)
{
	switch (memory->kind) {
	case NVDLA_MEMORY_COHERENT:
		dma_free_wc(memory->dev, memory->size, memory->vaddr, memory->dma);
		break;
	case NVDLA_MEMORY_PAGES:
		dma_free_pages(memory->dev, memory->size, sg_page(memory->pages.sgl), memory->dma,
			       DMA_BIDIRECTIONAL);
		break;
	case NVDLA_MEMORY_POOL:
		nvdla_pool_free(memory);
		break;
	case NVDLA_MEMORY_IMPORTED:
		release_import(memory);
		break;
	}
	destroy(memory);
}

/* Unbind takes the IOMMU, dma-ranges and reserved region away that freeing would need. */
static bool outlived_its_mapping(const struct nvdla_heap *heap, const struct nvdla_memory *memory)
{
	return READ_ONCE(heap->gone) && !heap->plain && (!memory->pool || memory->mapped);
}

void nvdla_memory_free(const struct nvdla_heap *heap, struct nvdla_memory *memory)
{
	if (!memory->quarantined && !outlived_its_mapping(heap, memory)) {
		release(memory);
		return;
	}

	/* Only this module knows which parts of a pool are taken. */
	if (memory->pool)
		__module_get(THIS_MODULE);

	mutex_lock(&parked_lock);
	list_add(&memory->parked, &parked);
	mutex_unlock(&parked_lock);
}

void nvdla_memory_free_parked(struct device *dev)
{
	struct nvdla_memory *memory, *next;

	mutex_lock(&parked_lock);
	list_for_each_entry_safe(memory, next, &parked, parked) {
		if (memory->dev != dev)
			continue;
		if (memory->pool)
			module_put(THIS_MODULE);
		list_del(&memory->parked);
		release(memory);
	}
	mutex_unlock(&parked_lock);
}

u64 nvdla_memory_parked_bytes(struct device *dev)
{
	struct nvdla_memory *memory;
	u64 bytes = 0;

	mutex_lock(&parked_lock);
	list_for_each_entry(memory, &parked, parked)
		if (memory->dev == dev)
			bytes += memory->size;
	mutex_unlock(&parked_lock);
	return bytes;
}

/* When the module goes, what is still parked stays allocated for good. */
void nvdla_memory_abandon_parked(void)
{
	struct nvdla_memory *memory;

	list_for_each_entry(memory, &parked, parked)
		kmemleak_not_leak(memory);
}

/* A mapping that lasts as long as the memory; NULL for an import, or if there is no room. */
void *nvdla_memory_vmap(struct nvdla_memory *memory)
{
	return memory->pool ? nvdla_pool_vmap(memory) : memory->vaddr;
}

/* The data is on its way to the device. DMA_FROM_DEVICE would drop it from the CPU's cache. */
static int read_import(struct dma_buf *dmabuf, size_t offset, void *to, size_t size)
{
	int error = dma_buf_begin_cpu_access(dmabuf, DMA_TO_DEVICE);

	if (error)
		return error;

	error = nvdla_prime_copy(dmabuf, offset, to, size);
	dma_buf_end_cpu_access(dmabuf, DMA_TO_DEVICE);
	return error;
}

/* Copies what the CPU has written. ERANGE if the memory ends too soon. */
int nvdla_memory_read(struct nvdla_memory *memory, u64 offset, void *to, size_t size)
{
	void *vaddr;

	if (offset > memory->size || size > memory->size - offset)
		return -ERANGE;
	if (memory->attachment)
		return read_import(memory->attachment->dmabuf, offset, to, size);

	vaddr = nvdla_memory_vmap(memory);
	if (!vaddr)
		return -ENOMEM;

	memcpy(to, vaddr + offset, size);
	return 0;
}

/* The range must be physically contiguous. */
static void sync_range(struct nvdla_memory *memory, size_t offset, size_t size, u32 direction)
{
	if (direction & NVDLA_SYNC_TO_DEVICE)
		dma_sync_single_range_for_device(memory->dev, memory->dma, offset, size,
						 DMA_BIDIRECTIONAL);
	if (direction & NVDLA_SYNC_FROM_DEVICE)
		dma_sync_single_range_for_cpu(memory->dev, memory->dma, offset, size,
					      DMA_BIDIRECTIONAL);
}

/* @direction has NVDLA_SYNC_ flags. With both, the CPU's writes go first. */
void nvdla_memory_sync(struct nvdla_memory *memory, size_t offset, size_t size, u32 direction)
{
	if (!memory->needs_sync)
		return;

	/* An import goes page by page: it may be scattered, and its table's pages are not ours. */
	while (size) {
		size_t in_page = PAGE_SIZE - offset_in_page(memory->dma + offset);
		size_t part = memory->imported ? min(size, in_page) : size;

		sync_range(memory, offset, part, direction);
		offset += part;
		size -= part;
	}
}
