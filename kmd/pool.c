// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reserved regions and CV-SRAM. They can be large, so they are mapped buffer by buffer. */
#include <linux/dma-direct.h>
#include <linux/dma-mapping.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "kmd/memory.h"

static DEFINE_MUTEX(pools_lock);
static LIST_HEAD(pools);

static struct nvdla_pool *create_pool(phys_addr_t base, u64 size, bool in_linear_map, bool request)
{
	u64 start = round_up((u64)base, PAGE_SIZE);
	u64 end = round_down(base + size, PAGE_SIZE);
	struct nvdla_pool *pool;

	if (end <= start)
		return ERR_PTR(-EINVAL);

	pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	if (!pool)
		return ERR_PTR(-ENOMEM);

	if (request && !request_mem_region(base, size, "nvdla pool")) {
		kfree(pool);
		return ERR_PTR(-EBUSY);
	}

	kref_init(&pool->ref);
	pool->base = base;
	pool->size = size;
	pool->in_linear_map = in_linear_map;
	pool->requested = request;
	mutex_init(&pool->lock);
	drm_mm_init(&pool->space, start, end - start);
	list_add(&pool->link, &pools);
	return pool;
}

static struct nvdla_pool *find_pool(phys_addr_t base, u64 size)
{
	struct nvdla_pool *pool;

	list_for_each_entry(pool, &pools, link) {
		if (pool->base == base && pool->size == size) {
			kref_get(&pool->ref);
			return pool;
		}
		if (base < pool->base + pool->size && pool->base < base + size)
			return ERR_PTR(-EBUSY);
	}
	return NULL;
}

/* With @request, the range must not be system memory or another driver's. */
struct nvdla_pool *nvdla_pool_get(phys_addr_t base, u64 size, bool in_linear_map, bool request)
{
	struct nvdla_pool *pool;

	mutex_lock(&pools_lock);
	pool = find_pool(base, size) ?: create_pool(base, size, in_linear_map, request);
	mutex_unlock(&pools_lock);
	return pool;
}

static void destroy_pool(struct kref *ref)
{
	struct nvdla_pool *pool = container_of(ref, struct nvdla_pool, ref);

	list_del(&pool->link);
	if (pool->requested)
		release_mem_region(pool->base, pool->size);
	drm_mm_takedown(&pool->space);
	kfree(pool);
}

void nvdla_pool_put(struct nvdla_pool *pool)
{
	if (!pool)
		return;

	mutex_lock(&pools_lock);
	kref_put(&pool->ref, destroy_pool);
	mutex_unlock(&pools_lock);
}

static void *remap(const struct nvdla_memory *memory, size_t offset, size_t size)
{
	return memremap(memory->phys + offset, size, memory->cached ? MEMREMAP_WB : MEMREMAP_WC);
}

static int zero(const struct nvdla_memory *memory)
{
	for (size_t offset = 0; offset < memory->size; offset += SZ_2M) {
		size_t size = min_t(size_t, memory->size - offset, SZ_2M);
		void *vaddr = remap(memory, offset, size);

		if (!vaddr)
			return -ENOMEM;

		memset(vaddr, 0, size);
		memunmap(vaddr);
		cond_resched();
	}
	return 0;
}

static int map_pages(struct nvdla_memory *memory)
{
	struct page *page = pfn_to_page(PHYS_PFN(memory->phys));
	int error = sg_alloc_table(&memory->pages, 1, GFP_KERNEL);

	if (error)
		return error;

	sg_set_page(memory->pages.sgl, page, memory->size, 0);
	memory->dma = dma_map_page_attrs(memory->dev, page, 0, memory->size, DMA_BIDIRECTIONAL,
					 DMA_ATTR_NO_WARN);
	if (dma_mapping_error(memory->dev, memory->dma))
		return -ENOMEM;

	memory->mapped = true;
	memory->needs_sync = dma_need_sync(memory->dev, memory->dma);
	return 0;
}

static int map_for_device(const struct nvdla_heap *heap, struct nvdla_memory *memory)
{
	struct device *dev = memory->dev;

	if (memory->pool->in_linear_map)
		return map_pages(memory);

	if (memory->sram && !heap->sram_on_system_bus) {
		memory->dma = heap->sram_address + (memory->phys - memory->pool->base);
	} else if (device_iommu_mapped(dev)) {
		memory->dma = dma_map_resource(dev, memory->phys, memory->size, DMA_BIDIRECTIONAL, 0);
		if (dma_mapping_error(dev, memory->dma))
			return -ENOMEM;
		memory->mapped = true;
	} else {
		/* dma_map_resource() would leave dma-ranges out. */
		memory->dma = phys_to_dma(dev, memory->phys);
	}
	return 0;
}

/* Takes memory->size zeroed bytes from the heap's pool, or with memory->sram from its SRAM. */
int nvdla_pool_alloc(const struct nvdla_heap *heap, struct nvdla_memory *memory)
{
	struct nvdla_pool *pool = memory->sram ? heap->sram : heap->pool;
	int error;

	mutex_lock(&pool->lock);
	error = drm_mm_insert_node(&pool->space, &memory->node, memory->size);
	mutex_unlock(&pool->lock);
	if (error)
		return -ENOMEM;

	kref_get(&pool->ref);
	memory->kind = NVDLA_MEMORY_POOL;
	memory->pool = pool;
	memory->phys = memory->node.start;
	/* Caches can be maintained only for memory that the kernel has mapped itself. */
	memory->cached = pool->in_linear_map ||
			 (heap->coherent && !memory->sram && !device_iommu_mapped(memory->dev));

	error = zero(memory) ?: map_for_device(heap, memory);
	if (error)
		nvdla_pool_free(memory);
	return error;
}

void nvdla_pool_free(struct nvdla_memory *memory)
{
	struct nvdla_pool *pool = memory->pool;

	if (memory->vaddr)
		memunmap(memory->vaddr);
	if (memory->mapped && pool->in_linear_map)
		dma_unmap_page(memory->dev, memory->dma, memory->size, DMA_BIDIRECTIONAL);
	else if (memory->mapped)
		dma_unmap_resource(memory->dev, memory->dma, memory->size, DMA_BIDIRECTIONAL, 0);

	mutex_lock(&pool->lock);
	drm_mm_remove_node(&memory->node);
	mutex_unlock(&pool->lock);
	nvdla_pool_put(pool);
}

void *nvdla_pool_vmap(struct nvdla_memory *memory)
{
	void *vaddr;

	mutex_lock(&memory->pool->lock);
	if (!memory->vaddr)
		memory->vaddr = remap(memory, 0, memory->size);
	vaddr = memory->vaddr;
	mutex_unlock(&memory->pool->lock);
	return vaddr;
}
