/* SPDX-License-Identifier: MIT */
/* The conversation with one of NVIDIA's regression clients. */
#ifndef COMPAT_PROTOCOL_H
#define COMPAT_PROTOCOL_H

#include "umd/compat/command/command.h"

enum ending {
	CLIENT_LEFT,
	CLIENT_DROPPED,
	CLIENT_SHUT_DOWN, /* it asked the server to stop */
};

enum ending protocol_serve(FILE *from, FILE *to, const struct options *options,
			   const struct pictures *pictures);

#endif
