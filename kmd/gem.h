/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Buffers. */
#ifndef NVDLA_GEM_H
#define NVDLA_GEM_H

#include <drm/drm_gem.h>

#include "kmd/device.h"

struct nvdla_bo {
	struct drm_gem_object base;
	struct list_head link;
	/* Unbind takes it away: use it inside drm_dev_enter(), or from a queued job. */
	struct nvdla_memory *memory;
	atomic_t pins;			/* mappings by other drivers, which unbind must respect */
	struct page *stand_in;		/* what mappings show after unbind */
	bool explicit_sync;		/* its owner says when caches need maintenance */
	bool sram;
	bool imported;
};

static inline struct nvdla_bo *to_nvdla_bo(struct drm_gem_object *object)
{
	return container_of(object, struct nvdla_bo, base);
}

static inline struct nvdla_bo *nvdla_bo_lookup(struct drm_file *file, u32 handle)
{
	struct drm_gem_object *object = drm_gem_object_lookup(file, handle);

	return object ? to_nvdla_bo(object) : NULL;
}

static inline void nvdla_bo_put(struct nvdla_bo *bo)
{
	if (bo)
		drm_gem_object_put(&bo->base);
}

/* gem.c */
struct nvdla_bo *nvdla_bo_create(struct nvdla_device *ndev, struct nvdla_memory *memory);
void nvdla_gem_revoke_all(struct nvdla_device *ndev);
int nvdla_ioctl_gem_create(struct drm_device *drm, void *data, struct drm_file *file);
int nvdla_ioctl_gem_mmap(struct drm_device *drm, void *data, struct drm_file *file);
int nvdla_ioctl_gem_destroy(struct drm_device *drm, void *data, struct drm_file *file);
int nvdla_ioctl_gem_sync(struct drm_device *drm, void *data, struct drm_file *file);

/* mmap.c */
extern const struct vm_operations_struct nvdla_vm_ops;
int nvdla_bo_mmap(struct drm_gem_object *object, struct vm_area_struct *vma);

/* prime.c */
struct dma_buf *nvdla_prime_export(struct drm_gem_object *object, int flags);
struct drm_gem_object *nvdla_prime_import(struct drm_device *drm, struct dma_buf *dmabuf);

#endif
