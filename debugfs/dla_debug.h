/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Text dumps of descriptors and of the device, for debugfs and for `nvdla inspect`.
 *
 * Nothing here runs until somebody reads a dump. The descriptors need not have been checked.
 * With DEBUG_NETWORK_DATA=0, the 22 descriptor dumps are empty inline functions.
 */
#ifndef DLA_DEBUG_H
#define DLA_DEBUG_H

#include "firmware/firmware.h"

#ifndef DEBUG_NETWORK_DATA
#define DEBUG_NETWORK_DATA 1
#endif

/* Where the text goes. The caller sets the first two members and zeroes the rest. */
struct dla_sink {
	__printf(2, 0) void (*vprintf)(void *context, const char *format, va_list args);
	void *context;
	int depth;
};

/* Whole lists of a task, through the functions below. They print nothing when those do not. */
void dla_dump_graph(struct dla_sink *sink, const struct dla_task *task);
void dla_dump_luts(struct dla_sink *sink, const struct dla_task *task);
void dla_dump_engine(struct dla_sink *sink, const struct dla_task *task, u32 engine);
void dla_dump_stats(struct dla_sink *sink, const struct dla_job *job);	/* once it has ended */

/* The device, whatever DEBUG_NETWORK_DATA says. */
void dla_dump_config(struct dla_sink *sink, const struct dla_config *config);
void dla_dump_status(struct dla_sink *sink, const struct dla_status *status);
void dla_dump_registers(struct dla_sink *sink, const struct dla_config *config,
			const struct dla_snapshot *snapshot);

#if DEBUG_NETWORK_DATA

/* dla_debug_address_info() takes NULL for the buffers of a task that has not been bound. */
void dla_debug_network_desc(struct dla_sink *sink, const struct dla_network_desc *network);
void dla_debug_address_info(struct dla_sink *sink, const struct dla_task *task,
			    const struct dla_buffer *buffers);
void dla_debug_op_desc(struct dla_sink *sink, const struct dla_common_op_desc *desc, int roi);
void dla_debug_lut_params(struct dla_sink *sink, const struct dla_lut_param *lut);
void dla_debug_bdma_op_desc(struct dla_sink *sink, const struct dla_bdma_op_desc *desc, int roi);
void dla_debug_bdma_surface_desc(struct dla_sink *sink, const struct dla_bdma_surface_desc *desc,
				 int roi);
void dla_debug_bdma_stats(struct dla_sink *sink, const struct dla_bdma_stat_desc *stats);
void dla_debug_conv_op_desc(struct dla_sink *sink, const struct dla_conv_op_desc *desc, int roi);
void dla_debug_conv_surface_desc(struct dla_sink *sink, const struct dla_conv_surface_desc *desc,
				 int roi);
void dla_debug_conv_stats(struct dla_sink *sink, const struct dla_conv_stat_desc *stats);
void dla_debug_sdp_op_desc(struct dla_sink *sink, const struct dla_sdp_op_desc *desc, int roi);
void dla_debug_sdp_surface_desc(struct dla_sink *sink, const struct dla_sdp_surface_desc *desc,
				int roi);
void dla_debug_sdp_stats(struct dla_sink *sink, const struct dla_sdp_stat_desc *stats);
void dla_debug_pdp_op_desc(struct dla_sink *sink, const struct dla_pdp_op_desc *desc, int roi);
void dla_debug_pdp_surface_desc(struct dla_sink *sink, const struct dla_pdp_surface_desc *desc,
				int roi);
void dla_debug_pdp_stats(struct dla_sink *sink, const struct dla_pdp_stat_desc *stats);
void dla_debug_cdp_op_desc(struct dla_sink *sink, const struct dla_cdp_op_desc *desc, int roi);
void dla_debug_cdp_surface_desc(struct dla_sink *sink, const struct dla_cdp_surface_desc *desc,
				int roi);
void dla_debug_cdp_stats(struct dla_sink *sink, const struct dla_cdp_stat_desc *stats);
void dla_debug_rubik_op_desc(struct dla_sink *sink, const struct dla_rubik_op_desc *desc, int roi);
void dla_debug_rubik_surface_desc(struct dla_sink *sink, const struct dla_rubik_surface_desc *desc,
				  int roi);
void dla_debug_rubik_stats(struct dla_sink *sink, const struct dla_rubik_stat_desc *stats);

#else

#define DLA_NO_DUMP(name) static inline void name(const struct dla_sink *sink, ...) { (void)sink; }

DLA_NO_DUMP(dla_debug_network_desc)
DLA_NO_DUMP(dla_debug_address_info)
DLA_NO_DUMP(dla_debug_op_desc)
DLA_NO_DUMP(dla_debug_lut_params)
DLA_NO_DUMP(dla_debug_bdma_op_desc)
DLA_NO_DUMP(dla_debug_bdma_surface_desc)
DLA_NO_DUMP(dla_debug_bdma_stats)
DLA_NO_DUMP(dla_debug_conv_op_desc)
DLA_NO_DUMP(dla_debug_conv_surface_desc)
DLA_NO_DUMP(dla_debug_conv_stats)
DLA_NO_DUMP(dla_debug_sdp_op_desc)
DLA_NO_DUMP(dla_debug_sdp_surface_desc)
DLA_NO_DUMP(dla_debug_sdp_stats)
DLA_NO_DUMP(dla_debug_pdp_op_desc)
DLA_NO_DUMP(dla_debug_pdp_surface_desc)
DLA_NO_DUMP(dla_debug_pdp_stats)
DLA_NO_DUMP(dla_debug_cdp_op_desc)
DLA_NO_DUMP(dla_debug_cdp_surface_desc)
DLA_NO_DUMP(dla_debug_cdp_stats)
DLA_NO_DUMP(dla_debug_rubik_op_desc)
DLA_NO_DUMP(dla_debug_rubik_surface_desc)
DLA_NO_DUMP(dla_debug_rubik_stats)

#endif

#endif
