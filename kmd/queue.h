/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Runs jobs on the hardware, and watches over it. */
#ifndef NVDLA_QUEUE_H
#define NVDLA_QUEUE_H

#include <linux/interrupt.h>

#include "kmd/job.h"

/* queue.c */
void nvdla_queue_init(struct nvdla_device *ndev);
struct nvdla_receipt *nvdla_queue_push(struct nvdla_job *job, struct nvdla_fault *fault);
void nvdla_queue_unblock(struct nvdla_job *job, bool failed);
int nvdla_queue_wait(struct nvdla_client *client, struct nvdla_receipt *receipt);
void nvdla_queue_progress(struct nvdla_client *client, u64 id, struct drm_nvdla_job_result *result);
void nvdla_queue_flush(struct nvdla_device *ndev);
void nvdla_queue_drop_client(struct nvdla_client *client);
int nvdla_queue_pause(struct nvdla_device *ndev);
void nvdla_queue_resume(struct nvdla_device *ndev);
void nvdla_queue_close(struct nvdla_device *ndev);

/* dispatch.c. All but the interrupt handler need the device's lock. */
irqreturn_t nvdla_interrupt(int irq, void *data);
void nvdla_set_ready(struct nvdla_device *ndev);
u32 nvdla_service(struct nvdla_device *ndev);
void nvdla_abort(struct nvdla_job *job, int error, const char *reason);
void nvdla_end_running(struct nvdla_device *ndev);
void nvdla_dispatch(struct nvdla_device *ndev);

/* scrub.c. The last two need the device's lock. */
int nvdla_scrub_prepare(struct nvdla_job *job, struct nvdla_fault *fault);
void nvdla_scrub_free(struct nvdla_device *ndev);
struct dla_job *nvdla_scrub_or_job(struct nvdla_job *job);
bool nvdla_scrub_ended(struct nvdla_job *job);

/* watchdog.c. Arming needs the device's lock. */
void nvdla_watchdog_init(struct nvdla_device *ndev);
void nvdla_watchdog_arm(struct nvdla_device *ndev, u64 due_ns);
void nvdla_watchdog_job_started(struct nvdla_device *ndev, u64 now);

#endif
