/* SPDX-License-Identifier: MIT */
#ifndef CLI_PROFILE_EMBED_H
#define CLI_PROFILE_EMBED_H

/* Defines a string with the text of a file in this folder. build.mk must name the dependency. */
#define EMBED(symbol, file)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"umd/cli/profile/" file "\"\n"        \
		".byte 0\n.popsection");                                                           \
	extern const char(symbol)[] __attribute__((visibility("hidden")))

#endif
