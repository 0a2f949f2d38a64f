/* SPDX-License-Identifier: MIT */
/*
 * The pair of look-up tables in SDP and in CDP. The two engines find their place in a table and
 * continue beyond its ends alike. Each interpolates in its own way.
 */
#ifndef MODEL_POST_LOOKUP_H
#define MODEL_POST_LOOKUP_H

#include "vp/model/engine.h"

#define LOOKUP_FRACTION_BITS 35

enum lookup_range {
	LOOKUP_UNDER,
	LOOKUP_OVER,
	LOOKUP_HIT,
};

/* The straight line that continues a table beyond one of its ends. */
struct lookup_slope {
	s64 origin;
	u16 scale; /* signed, or fp16 */
	int shift;
};

/* With fp16 data, inputs, starts and origins are fp32 bit patterns, and entries fp16. */
struct lookup_table {
	const u16 *entries;
	u32 last;
	s64 start;
	bool exponential;
	int shift; /* subtracted from the logarithm if exponential, else the log of the step */
	struct lookup_slope slope[2]; /* under and over */
};

struct lookup {
	struct lookup_table le, lo;
	bool floating;
	/* Whether LO wins when both tables underflow, when both overflow, and in other ties. */
	bool prefer_lo[3];
};

/* The registers that describe the tables. Their fields are the same in both engines. */
struct lookup_registers {
	u32 config, info;
	struct lookup_table_registers {
		s64 start, end;
		u32 scale, shift;
	} le, lo;
	unsigned int select_bits; /* how much of INDEX_SELECT counts */
	unsigned int origin_bits; /* the width of the adder that finds an exponential origin */
};

struct lookup_place {
	const struct lookup_table *table; /* the one that wins */
	enum lookup_range range;	  /* in that table */
	enum lookup_range le_range, lo_range;
	u32 index;
	u64 fraction; /* of the way to the next entry */
};

struct lookup_counts {
	u32 underflow, overflow, hybrid, le_hit, lo_hit;
};

void lookup_init(struct lookup *lookup, const struct lookup_registers *registers,
		 const struct lut *lut, bool floating);
struct lookup_place lookup_find(const struct lookup *lookup, s64 input);

/* For a place that is not a hit. The first leaves saturation to its caller. */
s64 lookup_extrapolate(const struct lookup_place *place, s64 input);
void lookup_line_fp17(const struct lookup_place *place, u32 input, u32 *entry, u32 *rise);

#endif
