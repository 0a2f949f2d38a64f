// SPDX-License-Identifier: MIT
/* What would hang SDP, or scramble its output. */
#include "vp/model/post/feature.h"
#include "vp/model/sdp/sdp.h"

static bool check_features(struct model *model, const struct sdp_program *program)
{
	const struct dla_config *config = model_config(model);
	const char *missing = NULL;

	if (program->units[SDP_Y].lut && !(config->features & DLA_HAS_SDP_LUT))
		missing = "LUT";
	else if (program->units[SDP_Y].enabled && !(config->features & DLA_HAS_SDP_Y))
		missing = "Y unit";
	else if (program->winograd && !(config->features & DLA_HAS_WINOGRAD))
		missing = "Winograd mode";
	else if (program->cube.batches > 1 && !(config->features & DLA_HAS_BATCH))
		missing = "batches";

	return !missing || model_violation(model, "SDP: %s has no %s", config->name, missing);
}

static bool check_precisions(struct model *model, const struct sdp_program *program)
{
	enum precision from = program->cube.precision, to = program->output;

	if (!model_check_precision(model, "SDP", from) || !model_check_precision(model, "SDP", to))
		return false;
	if (precision_bytes(from) == precision_bytes(to))
		return true;

	/* The writer can split an atom in two, but only the reader can join two. */
	if (from != PRECISION_INT8 || to != PRECISION_INT16)
		return model_violation(model, "SDP: cannot turn precision %u into %u", from, to);
	if (program->to_pdp || program->winograd || program->cube.batches > 1)
		return model_violation(
			model, "SDP: int8 cannot become int16 for PDP, Winograd or batches");
	return true;
}

/* Winograd tiles and batches travel in an order that only CACC sends and only the writer undoes. */
static bool check_order(struct model *model, const struct sdp_program *program)
{
	const struct cube *cube = &program->cube;
	const char *mode = program->winograd ? "Winograd mode" : "a batch";

	if (!program->winograd && cube->batches == 1)
		return true;

	if (!program->from_cacc)
		return model_violation(model, "SDP: %s needs its input from CACC", mode);
	if (program->to_pdp)
		return model_violation(model, "SDP: %s cannot feed PDP", mode);
	if (program->winograd && cube->batches > 1)
		return model_violation(model, "SDP: Winograd mode cannot have batches");
	if (program->winograd && (cube->width % 2 || cube->height % 4))
		return model_violation(model, "SDP: %ux%u is not whole Winograd tiles", cube->width,
				       cube->height);
	return true;
}

static bool check_operands(struct model *model, const struct sdp_program *program,
			   const struct sdp_fetch *fetch)
{
	static const char *const units[] = { "BS", "BN", "EW" };
	static const char *const uses[2][2] = {
		{ "no operand", "a MUL operand" },
		{ "an ALU operand", "both operands" },
	};

	for (int i = 0; i < SDP_UNITS; i++) {
		const struct sdp_unit *unit = &program->units[i];
		bool alu = fetch && fetch->streams[i].alu;
		bool mul = fetch && fetch->streams[i].mul;

		if (alu != unit->alu.from_memory || mul != unit->mul.from_memory)
			return model_violation(
				model, "SDP: %s takes %s, but SDP_RDMA sends %s", units[i],
				uses[unit->alu.from_memory][unit->mul.from_memory], uses[alu][mul]);
		if ((alu || mul) && fetch->streams[i].per_element &&
		    fetch->winograd != program->winograd)
			return model_violation(model, "SDP: SDP_RDMA disagrees on Winograd mode");
	}
	return true;
}

bool sdp_check_program(struct model *model, const struct sdp_program *program,
		       const struct sdp_fetch *fetch, const struct cube *from_cacc)
{
	if (!check_features(model, program) || !check_precisions(model, program) ||
	    !check_order(model, program))
		return false;
	if (program->equality && program->to_pdp)
		return model_violation(model, "SDP: a test for equality cannot feed PDP");

	if (program->from_cacc != (!fetch || fetch->from_cacc))
		return model_violation(model, "SDP: SDP_RDMA disagrees on FLYING_MODE");
	if (from_cacc && !feature_check_source(model, "SDP", &program->cube, "CACC", from_cacc))
		return false;
	if (from_cacc && from_cacc->winograd != program->winograd)
		return model_violation(model, "SDP: CACC disagrees on Winograd mode");
	if (fetch && !feature_check_source(model, "SDP", &program->cube, "SDP_RDMA", &fetch->cube))
		return false;
	return check_operands(model, program, fetch);
}
