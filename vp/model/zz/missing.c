// SPDX-License-Identifier: MIT
/* Keeps the model linking until every engine exists. It must be the archive's last member. */
#include "vp/model/engine.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK struct conv *conv_create(struct model *model) { return (struct conv *)model; }
WEAK void conv_destroy(struct conv *conv) {}
WEAK void conv_reset(struct conv *conv) {}
WEAK bool conv_fetch(struct conv *conv, unsigned int slot, struct conv_regs *regs, struct conv_estimate *estimate) { return model_violation((struct model *)conv, "CONV: not built in"); }
WEAK bool conv_run(struct conv *conv, unsigned int slot, struct conv_regs *regs, struct cube *output) { return false; }

static void *create(struct model *model) { return model; }
static void destroy(void *engine) {}
static bool uses_rdma(const struct regs *regs) { return false; }
static bool fetch(void *engine, unsigned int slot, struct regs *rdma) { return model_violation(engine, "engine not built in"); }
static bool check(void *engine, struct post_op *op) { return model_violation(engine, "engine not built in"); }

WEAK const struct post_engine sdp_engine = { create, destroy, uses_rdma, fetch, check, check };
WEAK const struct post_engine pdp_engine = { create, destroy, uses_rdma, fetch, check, check };
WEAK const struct post_engine cdp_engine = { create, destroy, uses_rdma, fetch, check, check };
